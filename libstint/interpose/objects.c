#include "interpose/objects.h"

#include <stdint.h>
#include <string.h>

#include "core/compiler.h"

EARLY const ElfW(Phdr) *segment_at(const struct dl_phdr_info *object, ElfW(Word) type, const void *address) {
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == type && (uintptr_t)address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz) return segment;
    return NULL;
}

EARLY static const ElfW(Dyn) *dynamic_section(const struct dl_phdr_info *object) {
    static const ElfW(Dyn) empty = {.d_tag = DT_NULL};
    for (const ElfW(Phdr) *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == PT_DYNAMIC) return (const ElfW(Dyn) *)(object->dlpi_addr + segment->p_vaddr);
    return &empty;
}

EARLY ElfW(Xword) dynamic_number(const struct dl_phdr_info *object, ElfW(Sxword) tag) {
    for (const ElfW(Dyn) *item = dynamic_section(object); item->d_tag != DT_NULL; item++)
        if (item->d_tag == tag) return item->d_un.d_val;
    return 0;
}

/* glibc turns these offsets into addresses, unless the section is read-only. */
EARLY const void *dynamic_table(const struct dl_phdr_info *object, ElfW(Sxword) tag) {
    uintptr_t place = dynamic_number(object, tag);
    return (const void *)(!place || segment_at(object, PT_LOAD, (const void *)place) ? place : object->dlpi_addr + place);
}

EARLY static bool is_definition(const struct dl_phdr_info *object, uint32_t index, const char *name) {
    enum { OLD_VERSION = 0x8000 };
    const ElfW(Sym) *symbol = (const ElfW(Sym) *)dynamic_table(object, DT_SYMTAB) + index;
    const ElfW(Half) *versions = dynamic_table(object, DT_VERSYM);
    if (versions && versions[index] & OLD_VERSION) return false;
    return symbol->st_shndx != SHN_UNDEF && strcmp((const char *)dynamic_table(object, DT_STRTAB) + symbol->st_name, name) == 0;
}

/* These two return the index of the definition, or 0. */
EARLY static uint32_t in_gnu_table(const struct dl_phdr_info *object, const uint32_t *table, const char *name) {
    uint32_t bucket_count = table[0], first_hashed = table[1], filter_words = table[2], hash = 5381;
    const uint32_t *buckets = (const uint32_t *)((const ElfW(Addr) *)(table + 4) + filter_words), *hashes = buckets + bucket_count;
    for (const char *c = name; *c; c++) hash = 33 * hash + (unsigned char)*c;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        uint32_t listed = hashes[index - first_hashed]; /* its low bit ends the bucket */
        if (listed >> 1 == hash >> 1 && is_definition(object, index, name)) return index;
        if (listed & 1) break;
    }
    return 0;
}

EARLY static uint32_t in_sysv_table(const struct dl_phdr_info *object, const uint32_t *table, const char *name) {
    uint32_t bucket_count = table[0], hash = 0;
    const uint32_t *buckets = table + 2, *next = buckets + bucket_count;
    for (const char *c = name; *c; c++) {
        hash = (hash << 4) + (unsigned char)*c;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index = next[index])
        if (is_definition(object, index, name)) return index;
    return 0;
}

EARLY const ElfW(Sym) *object_definition(const struct dl_phdr_info *object, const char *name) {
    const uint32_t *gnu = dynamic_table(object, DT_GNU_HASH), *sysv = dynamic_table(object, DT_HASH);
    uint32_t index = gnu ? in_gnu_table(object, gnu, name) : sysv ? in_sysv_table(object, sysv, name) : 0;
    return index ? (const ElfW(Sym) *)dynamic_table(object, DT_SYMTAB) + index : NULL;
}

EARLY bool object_needs(const struct dl_phdr_info *object, const char *library) {
    const char *names = dynamic_table(object, DT_STRTAB);
    for (const ElfW(Dyn) *item = dynamic_section(object); item->d_tag != DT_NULL; item++)
        if (item->d_tag == DT_NEEDED && strcmp(names + item->d_un.d_val, library) == 0) return true;
    return false;
}
