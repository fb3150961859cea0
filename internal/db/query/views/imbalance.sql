-- How far each region's slowest thread is behind the mean, in each run. As in package aggregate,
-- every rank counts, but of a rank's several threads only those that have the region.
SELECT trial, name, region, peers AS threads, total / peers AS mean, exclusive_max AS max,
    exclusive_max - total / peers AS lost, total / peers / exclusive_max AS balance
FROM (
    SELECT r.trial, t.name, r.region, r.exclusive_max, r.exclusive_mean * t.threads AS total,
        CASE WHEN t.threads <= t.ranks OR r.exclusive_min > 0 THEN t.threads
        ELSE t.ranks + (
            SELECT count(DISTINCT own.thread) - count(DISTINCT own.rank) FROM thread_regions own
            WHERE own.trial = r.trial AND own.region = r.region AND own.metric = r.metric AND own.exclusive <> 0
        ) END AS peers
    FROM regions r JOIN trials t ON t.trial = r.trial
    WHERE r.main = 1 AND r.unit = 's' AND r.repeats = 0 AND t.threads > 1 AND r.exclusive_max > 0
) compared
ORDER BY lost DESC, name, region
