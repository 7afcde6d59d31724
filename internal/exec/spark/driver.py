"""Runs the rounds that mrspec asks for, a JSON line each, until it hangs up.

A dataset is an RDD of (address, frame) with a partition for each task. Only mrspec looks inside a frame.
"""
import json
import os
import socket
import struct
import subprocess
import sys
import tempfile
import traceback
from base64 import b64decode, b64encode
from concurrent.futures import Future, wait
from contextlib import suppress
from itertools import chain
from threading import Thread

from pyspark import RDD, SparkContext, SparkFiles, StorageLevel

REPORT = -2
HEADER, HEADER_SIZE = "<iI", 8  # a frame's address, and the size of its rest
TASK_FAILED = "a task failed: "


def pipe(command, memory, frames):
    """A task reads all of its input before it writes, so one thread does."""
    command = [SparkFiles.get(command[0]), *command[1:]]
    environment = dict(os.environ, GOMEMLIMIT=str(memory))
    with tempfile.TemporaryFile() as errors, subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, env=environment
    ) as task:
        with suppress(BrokenPipeError), task.stdin:
            task.stdin.writelines(frames)
        while len(header := task.stdout.read(HEADER_SIZE)) == HEADER_SIZE:
            address, size = struct.unpack(HEADER, header)
            yield address, header + task.stdout.read(size)
        if task.wait() != 0:
            errors.seek(0)
            raise RuntimeError(TASK_FAILED + (errors.read().decode(errors="replace") or f"exit status {task.returncode}"))


def addressed(dataset, address):
    return dataset.filter(lambda frame: frame[0] == address).values()


def define(context, datasets, command, request, progress):
    count, memory = len(request["tasks"]), request["memory"]
    work = context.broadcast((b64decode(request["stage"]), [b64decode(task) for task in request["tasks"]], request["weights"]))
    sources = [datasets[number] for number in request.get("from", [])]
    if not sources:
        fed = context.parallelize([], count)
    elif request["shuffled"]:
        fed = context.union(sources).filter(lambda frame: frame[0] >= 0).partitionBy(count, int).values()
    else:
        fed = addressed(sources[0], request["address"])

    def run(index, frames):
        stage, tasks, weights = work.value
        if index < count:
            yield from pipe(command, memory, chain([stage, tasks[index]], frames))
            progress.add(weights[index])

    return fed.mapPartitionsWithIndex(run)


def without_history(context, dataset):
    """Lets go of the rounds that led to a dataset. A loop's would pile up, and with them their shuffles' files."""
    if context.getCheckpointDir():
        dataset.checkpoint()
    else:
        dataset.localCheckpoint()
    context._jvm.System.gc()  # Spark deletes a shuffle's files once nothing refers to it
    return RDD(dataset._jrdd, context, dataset._jrdd_deserializer)  # without Python's own links to its sources


def answer(context, datasets, command, request, progress):
    if "fetch" in request:
        return context.runJob(addressed(datasets[request["dataset"]], 0), list, request["fetch"])
    for number in request.get("free", []):
        if number in datasets:
            datasets.pop(number).unpersist()
    dataset = datasets[request["dataset"]] = define(context, datasets, command, request, progress)
    if request["lazy"]:
        return []
    if not request.get("checkpoint"):
        dataset.persist(StorageLevel.DISK_ONLY)
    else:
        dataset.persist(StorageLevel.DISK_ONLY_2)  # it cannot be computed again, so a second executor keeps a copy
        dataset = datasets[request["dataset"]] = without_history(context, dataset)
    return addressed(dataset, REPORT).collect()


def settle(future, *arguments):
    try:
        future.set_result(answer(*arguments))
    except Exception as error:
        traceback.print_exc()
        future.set_exception(error)


def summary(error):
    lines = str(getattr(error, "java_exception", error)).splitlines()
    if any("Checkpoint block" in line for line in lines):
        return "the executors that held a loop's or a database's rows are gone; to keep those safe, set spark.checkpoint.dir to a folder that all reach"
    ours = [line.partition("RuntimeError: ")[2] for line in lines if "RuntimeError: " + TASK_FAILED in line]
    return (ours or lines or [repr(error)])[0]


def is_starved(context):
    """Whether there are tasks to run, and no executor has one."""
    tracker = context.statusTracker()
    stages = [stage for stage in map(tracker.getStageInfo, tracker.getActiveStageIds()) if stage]
    return bool(stages) and not any(stage.numActiveTasks for stage in stages)


def serve(connection, program, *arguments):
    def send(**reply):
        connection.sendall(json.dumps(reply).encode() + b"\n")

    requests = connection.makefile("rb")
    try:
        context = SparkContext()
        context.addFile(program)
    except Exception as error:
        requests.readline()
        send(error=summary(error))
        raise
    with context:
        command, datasets = [os.path.basename(program), *arguments], {}
        for line in requests:
            progress, future = context.accumulator(0), Future()
            Thread(target=settle, args=(future, context, datasets, command, json.loads(line), progress), daemon=True).start()
            while not wait([future], 0.25).done:
                send(progress=progress.value, starved=is_starved(context))  # fails if mrspec has gone, which stops the job
            if future.exception():
                send(error=summary(future.exception()))
                continue
            for frame in future.result():
                send(frame=b64encode(frame).decode())
            send(done=True)


if __name__ == "__main__":
    with socket.socket(socket.AF_UNIX) as mrspec:
        mrspec.connect(sys.argv[1])
        serve(mrspec, *sys.argv[2:])
