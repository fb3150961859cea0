-- How far each region's slowest thread is behind the mean, in each run. As in package aggregate,
-- every rank counts, but of a rank's several threads only those that have the region.
SELECT trial, name, region, peers AS threads, total / peers AS mean, exclusive_max AS max,
    exclusive_max - total / peers AS lost, total / peers / exclusive_max AS balance
FROM (
    SELECT r.trial, t.name, r.region, r.exclusive_max, r.exclusive_mean * t.threads AS total,
        CASE WHEN t.threads <= t.ranks OR r.exclusive_min > 0 THEN t.threads
        WHEN r.namesakes > 1 THEN NULL -- thread_regions cannot tell them apart
        ELSE t.ranks + (
            SELECT count(DISTINCT own.thread) - count(DISTINCT own.rank) FROM thread_regions own
            WHERE own.trial = r.trial AND own.region = r.region AND own.metric = r.metric AND own.exclusive <> 0
        ) END AS peers
    FROM (
        SELECT *, count(*) OVER (PARTITION BY trial, region) AS namesakes FROM regions
        WHERE main = 1 AND unit = 's' AND repeats = 0 AND exclusive_max > 0
    ) r JOIN trials t ON t.trial = r.trial
    WHERE t.threads > 1
) compared
ORDER BY lost DESC, name, region
