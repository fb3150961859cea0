/* Two callers share a leaf, and ping and pong call one another. */
static volatile double sink;

static void leaf(void) {
  for (int i = 0; i < 4000000; i++) sink += i;
}

static void ping(int depth);

static void pong(int depth) {
  leaf();
  ping(depth - 1);
}

static void ping(int depth) {
  if (depth > 0) pong(depth);
}

int main(void) {
  ping(6);
  leaf();
  leaf();
  return 0;
}
