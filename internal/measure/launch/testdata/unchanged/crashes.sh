#!/bin/bash
# Needs: python3 java
# Interpreters that handle their own faults. The JVM checks for null pointers by SIGSEGV.
ulimit -c 0
for options in "" "-X faulthandler"; do
    { python3 -S $options -c 'import ctypes; ctypes.string_at(0)' 2>log; } 2>/dev/null
    echo "status $?"
    grep -c 'Segmentation fault' log
done
cat >Null.java <<'END'
public class Null {
    static int length(String text) { return text.length(); }
    public static void main(String[] args) {
        int caught = 0;
        for (int i = 0; i < 200000; i++)
            try { length(i % 1000 == 999 ? null : "x"); } catch (NullPointerException e) { caught++; }
        System.out.println(caught);
    }
}
END
java Null.java
echo done
