/* The process's metadata. All of these need the lock. */
#ifndef STINT_CORE_METADATA_H
#define STINT_CORE_METADATA_H

struct attribute {
    struct attribute *next;
    char *value;
    char key[];
};

/* Tells this process and its descendants from an earlier run, even after exec. It is the first attribute. */
#define LINEAGE_KEY "Process Lineage"

extern struct attribute *attributes;

/* Describes the process ahead of time, so that a signal handler can call metadata_write_prepared. */
void metadata_prepare(void);

/* These need a ledger too. */
void metadata_set(const char *key, const char *value);
void metadata_describe_process(void);
void metadata_write_prepared(void);
void metadata_replay(void);
void metadata_record_usage(void);

#endif
