/* The builds of this differ only in a function's NAME. */
static volatile int sink;

static void NAME(void (*call)(int)) { call(1), sink++; }

void (*entry)(void (*)(int)) = NAME;
