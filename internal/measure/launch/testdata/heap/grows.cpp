// It fills a map until the memory that it may have runs out.
#include <map>
#include <string>

static std::map<long, std::string> cache;

__attribute__((noinline)) void memoize(long key) { cache[key] = std::string(2000, 'x'); }

int main() {
    for (long key = 0;; key++) memoize(key);
}
