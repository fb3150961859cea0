#include <stdio.h>

int __solve(int n) { return n + 1; }
int solve(int n) __attribute__((alias("__solve")));

int main(void) { return printf("%zu\n", (size_t)solve) < 0; }
