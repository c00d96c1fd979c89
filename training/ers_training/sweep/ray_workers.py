"""Runs a sweep's trials on Ray. No other module imports Ray."""

import logging
import os
import signal
import site
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ers_env import InputError
from ers_env.extras import require_extra
from ers_training.output.terminal import say
from ers_training.parallel.workers import RETRIES, cores


@contextmanager
def local_ray(**settings: Any) -> Iterator[None]:
    """Start a Ray instance on 127.0.0.1 that has no dashboard and contacts nobody.

    Ray reads RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER as it is imported, on Linux too. A program that
    imports Ray before this call must first set it to 0, or Ray listens on the network.
    """
    require_extra("ray")
    settings.setdefault("num_cpus", cores())
    with TemporaryDirectory() as home:
        # Even with usage reports off, Ray asks cloud metadata addresses where it is running,
        # unless it finds this file in its home folder.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        private = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
        moved = {"HOME": home, "USERPROFILE": home, "PYTHONUSERBASE": site.getuserbase()}
        moved["XDG_CACHE_HOME"] = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))
        with _environment(private):
            import ray

            with _environment(moved):
                ray.init("local", include_dashboard=False, logging_level=logging.ERROR, **settings)
            try:
                yield
            finally:
                ray.shutdown()


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    """Set environment variables. Afterwards all are as before, those that Ray has set too."""
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)


@contextmanager
def _cluster(address: str) -> Iterator[None]:
    import ray

    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise InputError(
            f"no Ray cluster answers at {address!r}: begin one with `ray start --head`, or give "
            f"--ray no address ({error})"
        ) from None
    try:
        yield
    finally:
        ray.shutdown()


def _call(work: Callable[[Any], Any], job: Any) -> Any:
    """Wrap `work`, as Ray runs only plain functions."""
    return work(job)


def run_on_ray(
    work: Callable[[Any], Any],
    jobs: Sequence[Any],
    address: str,
    needs_gpu: Callable[[Any], bool] = lambda job: False,
) -> Generator[tuple[Any, Any], None, None]:
    """Yield each job with its result, or with the exception that ended it, as they finish."""
    on_sigterm = signal.getsignal(signal.SIGTERM)
    with local_ray(log_to_driver=False) if address == "local" else _cluster(address):
        import ray

        signal.signal(signal.SIGTERM, on_sigterm)  # Ray's own handler ends in an abort
        remote: Any = ray.remote(max_retries=RETRIES, max_calls=1)(_call)
        lacks_gpu = any(map(needs_gpu, jobs)) and not ray.cluster_resources().get("GPU")
        if lacks_gpu and address != "local":  # a cluster may grow when it is asked for one
            say("The cluster has no GPU now: trials whose device is cuda wait until one joins.")
        running = {}
        for job in jobs:
            if needs_gpu(job) and lacks_gpu and address == "local":
                yield job, InputError('device is cuda, but Ray finds no GPU here: use "cpu"')
            else:
                running[remote.options(num_gpus=int(needs_gpu(job))).remote(work, job)] = job
        while running:
            (done,), _ = ray.wait(list(running))
            try:
                result = ray.get(done)
            except ray.exceptions.RayError as error:
                result = getattr(error, "cause", error)
            yield running.pop(done), result
