-- {{id}} is the one thing that SQLite and PostgreSQL spell differently.
CREATE TABLE stint_trials (
    id {{id}},
    application TEXT NOT NULL,
    experiment TEXT NOT NULL,
    name TEXT NOT NULL,
    format TEXT NOT NULL,
    started TEXT NOT NULL,
    complete BIGINT NOT NULL,
    ranks BIGINT NOT NULL,
    threads BIGINT NOT NULL,
    seconds DOUBLE PRECISION,
    fingerprint TEXT NOT NULL UNIQUE
);
CREATE INDEX stint_trials_by_time ON stint_trials (started, id);
CREATE INDEX stint_trials_by_application ON stint_trials (application, started, id);
CREATE INDEX stint_trials_by_experiment ON stint_trials (experiment, application, started, id);
CREATE INDEX stint_trials_by_name ON stint_trials (name);
CREATE INDEX stint_trials_by_ranks ON stint_trials (ranks);

-- Each trial's .stint file, cut up because both databases limit a value to a gigabyte.
CREATE TABLE stint_chunks (
    trial BIGINT NOT NULL REFERENCES stint_trials ON DELETE CASCADE,
    position BIGINT NOT NULL,
    bytes BYTEA NOT NULL,
    PRIMARY KEY (trial, position)
);

-- Tags and metadata. They are found by digest, since PostgreSQL cannot index a long text.
CREATE TABLE stint_labels (
    trial BIGINT NOT NULL REFERENCES stint_trials ON DELETE CASCADE,
    is_tag BIGINT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    digest BIGINT NOT NULL
);
CREATE INDEX stint_labels_by_trial ON stint_labels (trial, is_tag);
CREATE INDEX stint_labels_by_digest ON stint_labels (digest, trial);
CREATE UNIQUE INDEX stint_tags_by_key ON stint_labels (key, trial) WHERE is_tag = 1;

-- A name's id is its digest, and bare is that of the name without signature or location.
CREATE TABLE stint_names (
    id BIGINT PRIMARY KEY,
    bare BIGINT NOT NULL,
    name TEXT NOT NULL
);
CREATE INDEX stint_names_by_bare ON stint_names (bare);

CREATE TABLE stint_summaries (
    trial BIGINT NOT NULL REFERENCES stint_trials ON DELETE CASCADE,
    region BIGINT NOT NULL,
    region_group TEXT,
    metric TEXT,
    unit TEXT,
    main BIGINT NOT NULL,
    repeats BIGINT NOT NULL,
    exclusive DOUBLE PRECISION,
    exclusive_mean DOUBLE PRECISION,
    exclusive_min DOUBLE PRECISION,
    exclusive_max DOUBLE PRECISION,
    exclusive_stddev DOUBLE PRECISION,
    inclusive DOUBLE PRECISION,
    inclusive_mean DOUBLE PRECISION,
    inclusive_min DOUBLE PRECISION,
    inclusive_max DOUBLE PRECISION,
    inclusive_stddev DOUBLE PRECISION,
    calls DOUBLE PRECISION,
    subroutines DOUBLE PRECISION
);
CREATE INDEX stint_summaries_by_trial ON stint_summaries (trial);
CREATE INDEX stint_summaries_by_region ON stint_summaries (region, trial);

CREATE VIEW trials AS
SELECT id AS trial, application, experiment, name, format, started, complete, ranks, threads, seconds, fingerprint
FROM stint_trials;

CREATE VIEW tags AS SELECT trial, key, value FROM stint_labels WHERE is_tag = 1;

CREATE VIEW metadata AS SELECT trial, key, value FROM stint_labels WHERE is_tag = 0;

CREATE VIEW regions AS
SELECT trial, stint_names.name AS region, region_group, metric, unit, main, repeats,
    exclusive, exclusive_mean, exclusive_min, exclusive_max, exclusive_stddev,
    inclusive, inclusive_mean, inclusive_min, inclusive_max, inclusive_stddev, calls, subroutines
FROM stint_summaries JOIN stint_names ON stint_names.id = stint_summaries.region;
