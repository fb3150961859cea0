-- Where the time of all runs went.
SELECT region, count(DISTINCT trial) AS trials, sum(exclusive) AS seconds,
    sum(exclusive) / nullif(sum(sum(exclusive)) OVER (), 0) AS share, sum(calls) AS calls
FROM regions
WHERE main = 1 AND unit = 's' AND repeats = 0 AND exclusive IS NOT NULL
GROUP BY region
ORDER BY seconds DESC, region
