"""stint's Spark application: spark-submit job.py REQUEST REPLY.

The request is a JSON file, which spark.go describes. The reply has a JSON value on
each line. The tables, the shipped queries and the conversion all come from stint.
"""

import json
import math
import os
import re
import subprocess
import sys

from pyspark import SparkFiles
from pyspark.sql import SparkSession
from pyspark.sql.utils import AnalysisException


class Refusal(Exception):
    """A failure whose message is all that the user needs."""


def trials_in(frame):
    return {int(re.search(r"/trial=(\d+)/[^/]*$", path)[1]) for path in frame.inputFiles()}


def read_table(spark, archive, table):
    try:
        return spark.read.schema(table["schema"]).parquet(f"{archive}/{table['name']}").selectExpr(*table["columns"])
    except AnalysisException as error:
        if table["later"] and "Path does not exist" in str(error):
            return spark.createDataFrame([], table["schema"])
        raise


def define_tables(spark, request):
    archive = request["archive"]
    marker = request.get("marker")
    if marker and spark.read.text(f"{archive}/{marker['name']}").first()[0] != marker["text"]:
        raise Refusal(f"{archive} is an archive of another version; update stint")
    frames = {table["name"]: read_table(spark, archive, table) for table in request["tables"]}
    whole = trials_in(frames["trials"])
    for name, frame in frames.items():
        # A trial that is still being added has no row in trials yet.
        partial = trials_in(frame) - whole
        (frame.where(~frame.trial.isin(*partial)) if partial else frame).createOrReplaceTempView(name)
    for view in request["views"]:
        spark.sql(view["sql"]).createOrReplaceTempView(view["name"])


def cell(value):
    """Returns a value as the embedded engine would: a number, a text or None."""
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else {"infinite": math.copysign(1, value)}
    if value is None or isinstance(value, (float, str)):
        return value
    if isinstance(value, int):
        return int(value)
    return float(value) if hasattr(value, "as_integer_ratio") else str(value)


def query(spark, request):
    # spark.sql would carry out an INSERT or a DROP, which this parser refuses.
    parser = spark._jsparkSession.sessionState().sqlParser()
    statement = request["sql"].rstrip("; \t\r\n")
    parser.parsePlan(statement)
    try:
        parser.parseQuery(statement)
    except Exception as error:
        raise Refusal(request["not_a_query"]) from error
    define_tables(spark, request)
    result = spark.sql(statement)
    yield result.columns
    for row in result.toLocalIterator():
        yield [cell(value) for value in row]


def convert(spark, request):
    binary, folder, flags = os.path.basename(request["binary"]), request["folder"], request["flags"]

    def export(paths):
        try:
            done = subprocess.run([SparkFiles.get(binary), *flags, "--", *paths], cwd=folder, capture_output=True, check=False)
        except OSError as error:
            return {"failed": True, "output": f"stint: {paths[0]}: an executor cannot run stint in {folder}: {error}\n"}
        if done.returncode < 0:  # killed, perhaps for memory: Spark tries again elsewhere
            raise RuntimeError(f"{paths[0]}: stint was killed by signal {-done.returncode}")
        return {"failed": done.returncode != 0, "output": done.stderr.decode(errors="replace")}

    context = spark.sparkContext
    context.addFile(request["binary"])
    return context.parallelize(request["runs"], len(request["runs"])).map(export).collect()


def main(request_path, reply_path):
    with open(request_path, encoding="utf-8") as file:
        request = json.load(file)
    spark = SparkSession.builder.getOrCreate()
    try:
        with open(reply_path, "w", encoding="utf-8") as reply:
            for line in (convert if "runs" in request else query)(spark, request):
                print(json.dumps(line), file=reply)
    except Exception as error:
        with open(reply_path + ".error", "w", encoding="utf-8") as file:
            file.write(str(getattr(error, "java_exception", error)))
        raise
    finally:
        spark.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])
