# A parallel build with four compilers, one target of which fails.
# Needs: make gcc g++ clang gfortran git
set -e
printf '#include <stdio.h>\nint main(void) { return puts("C") < 0; }\n' >a.c
printf '#include <iostream>\nint main() { try { throw 1; } catch (int) { std::cout << "C++\\n"; } }\n' >b.cc
printf 'print "(a)", "Fortran"\nend\n' >c.f90
printf 'all: a b c d\na: ; gcc -O2 a.c -o a\nb: ; g++ -O2 b.cc -o b\nc: ; gfortran c.f90 -o c\nd: ; clang -O2 a.c -o d\nbad: ; gcc missing.c\n' >Makefile
make -s -j3
./a; ./b; ./c; ./d
cksum a b d
make -s bad || echo "make $?"
git init -q -b main . && git add a.c b.cc && git write-tree
echo done
