"""Work spread over a Ray cluster. Ray is imported only by `connect`.

A job's result must depend on the job alone. If its worker dies, it can then simply run again, and
the caller gets each result exactly once, in order.
"""

import logging
import os
import pickle
import signal
import socket
from collections import deque
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import AbstractContextManager, chdir, nullcontext
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar
from urllib.parse import urlsplit

from agents.search.cores import one_core
from agents.user.code import would_hide_ours
from anachrony_env import AnachronyError, __version__

J = TypeVar("J")
R = TypeVar("R")
RETRIES = 5
"""How often one job may lose its worker."""
_CONNECT_SECONDS = 5
PATIENCE_SECONDS = 10.0
"""How long a wait for a CPU lasts before it is reported."""
JOBS_AHEAD = 4
"""For each CPU. An autoscaling cluster grows while jobs wait."""
_JOBS_PER_COUNT = 16
"""The CPUs are counted again after so many."""


class ClusterError(AnachronyError):
    """A cluster that cannot be reached, or that cannot finish a job."""


class _LostError(ClusterError):
    """A job's worker or its result is gone."""


def connect(address: str) -> "Cluster":
    """Join the cluster at `HOST:PORT`, `ray://HOST:PORT`, or `auto` on one of its nodes."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    import ray

    joined = not ray.is_initialized()
    if address == "auto" and joined:
        # Ray would read this variable too, and take "local" as an order to start a cluster.
        address = os.environ.get("RAY_ADDRESS") or address
    if address == "local":
        raise ClusterError(
            "the Ray address 'local', given here or in RAY_ADDRESS, would start a cluster; "
            "start one yourself, and give HOST:PORT or auto"
        )
    if address != "auto":
        _check_reachable(address)
    if joined:
        on_sigterm = signal.getsignal(signal.SIGTERM)
        try:
            with _folder_for_workers():
                ray.init(address, logging_level=logging.ERROR)
        except (ConnectionError, RuntimeError, ValueError, ray.exceptions.RayError) as error:
            raise ClusterError(f"cannot join the Ray cluster at {address}: {error}") from None
        # Ray's own handler exits at once, without the finished work being saved.
        if callable(on_sigterm) and signal.getsignal(signal.SIGTERM) != on_sigterm:
            signal.signal(signal.SIGTERM, on_sigterm)
    return Cluster(ray, joined)


def _folder_for_workers() -> AbstractContextManager[None]:
    """Ray puts the working folder first on its workers' path, where it could hide our packages."""
    without_code = Path(__file__).with_name("data")
    return chdir(without_code) if would_hide_ours(Path.cwd()) else nullcontext()


def _check_reachable(address: str) -> None:
    """Fail at once on a wrong address, which Ray itself would keep trying for minutes."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if parts.scheme not in ("", "ray") or not parts.hostname or not parts.port:
            raise ValueError
    except ValueError:
        raise ClusterError(f"a Ray address is HOST:PORT or auto, not {address!r:.80}") from None
    try:
        socket.create_connection((parts.hostname, parts.port), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as error:
        raise ClusterError(f"no Ray cluster answers at {address}: {error}") from None


def _connected(ray: Any) -> Any:
    """Ray itself. Without a connection, almost any call to it would start a cluster."""
    if not ray.is_initialized():
        raise ClusterError("the connection to the Ray cluster is closed")
    return ray


class Cluster(AbstractContextManager["Cluster"]):
    """What `connect` returns. Closing it leaves the cluster running."""

    def __init__(self, ray: Any, joined: bool) -> None:
        self._ray = ray
        self._joined = joined
        self._actors: list[Any] = []

    @property
    def cpus(self) -> int:
        """Those that it has now. An autoscaling cluster may have none until it is given work."""
        return int(_connected(self._ray).cluster_resources().get("CPU", 0))

    def map(self, function: Callable[[J], R], jobs: Iterable[J]) -> Generator[R, None, None]:
        """Like the built-in `map`, with one job at a time on each CPU."""
        ray = _connected(self._ray)
        task = ray.remote(num_cpus=1, max_retries=RETRIES)(_run)
        shared = ray.put(function)
        # Only a job that takes no time can tell a busy cluster from a long job.
        running = deque([task.remote(__version__, abs, 0)])
        try:
            _first_done(ray, [*running], needs_cpu=True)
            _result(ray, running.popleft())
            for number, job in enumerate(jobs):
                _connected(ray)  # the caller may have closed it since the last result
                if number % _JOBS_PER_COUNT == 0:
                    ahead = JOBS_AHEAD * max(self.cpus, 1)
                running.append(task.remote(__version__, shared, job))
                if len(running) > ahead:
                    yield _next_result(ray, running)
            while running:
                yield _next_result(ray, running)
        finally:
            for abandoned in running if ray.is_initialized() else ():
                ray.cancel(abandoned)

    def actor_pool(self, function: Callable[[J], R], size: int) -> "ActorPool[J, R]":
        """Up to `size` actors that each keep a copy of `function`, and so its caches.

        It returns once one of them has a CPU.
        """
        actor = _connected(self._ray).remote(
            num_cpus=1, max_restarts=-1, max_task_retries=-1, scheduling_strategy="SPREAD"
        )(_Actor)
        pickled = self._ray.cloudpickle.dumps(function)
        actors = [actor.remote(pickled) for _ in range(min(size, self.cpus) or size)]
        self._actors += actors
        _first_done(self._ray, [each.ready.remote() for each in actors], needs_cpu=True)
        return ActorPool(self._ray, actors)

    def queue(self) -> Any:
        """A `ray.util.queue.Queue`, through which jobs can tell the caller how they are doing."""
        _connected(self._ray)
        from ray.util.queue import Queue

        queue = Queue(actor_options={"num_cpus": 0, "max_restarts": -1})
        self._actors.append(queue.actor)
        return queue

    def close(self) -> None:
        """End its actors, and leave the cluster unless Ray was connected before `connect`."""
        while self._actors and self._ray.is_initialized():
            self._ray.kill(self._actors.pop())
        if self._joined:
            self._ray.shutdown()
            self._joined = False

    def __exit__(self, *exception: object) -> None:
        self.close()


class ActorPool(Generic[J, R]):
    """Actors that Ray starts again when they die."""

    def __init__(self, ray: Any, actors: Sequence[Any]) -> None:
        self._ray = ray
        self._actors = actors
        self._unanswered: dict[Any, Any] = {}
        """The call to `ready` of each actor that has had no CPU since an earlier `map`."""
        self._kept: dict[tuple[Any, int], Any] = {}
        """What each actor carried out of the job at each place of the last `map`."""

    def map(
        self, jobs: Sequence[J], shared: Sequence[str] = (), carried: str | None = None
    ) -> list[R]:
        """Run the jobs on actors that report ready, since one on a lost node may never restart.

        `shared` names fields in which many jobs hold the same object, which goes to a node once.
        `carried` names a field that a job takes over from the last `map`'s result at its place.
        The actor that made it keeps it, so it is sent only to any other.
        """
        ray = _connected(self._ray)
        kept, self._kept = self._kept, {}
        waiting = [*range(len(jobs))]
        losses = [0] * len(jobs)
        results: dict[int, R] = {}
        idle: list[Any] = []
        busy: dict[Any, tuple[Any, int | None]] = {
            self._unanswered.get(actor) or actor.ready.remote(): (actor, None)
            for actor in self._actors
        }
        objects = {id(getattr(job, name)): getattr(job, name) for job in jobs for name in shared}
        stored = {key: each if each is None else ray.put(each) for key, each in objects.items()}
        while len(results) < len(jobs):
            is_stalled = all(place is None for _, place in busy.values())
            done = _first_done(ray, list(busy), needs_cpu=is_stalled)
            actor, place = busy.pop(done)
            try:
                result = _result(ray, done)
            except _LostError:
                if place is None or losses[place] == RETRIES:
                    raise
                losses[place] += 1
                waiting.append(place)
                busy[actor.ready.remote()] = actor, None
            else:
                if place is not None:
                    results[place] = result
                    if carried:
                        self._kept[actor, place] = getattr(result, carried)
                idle.append(actor)
            while waiting and idle:
                actor = idle.pop()
                place = next((own for own in waiting if (actor, own) in kept), waiting[0])
                waiting.remove(place)
                job: Any = jobs[place]
                apart = {name: stored[id(getattr(job, name))] for name in shared}
                held = kept.pop((actor, place), None)
                if carried and held is not None and held is getattr(job, carried):
                    apart[carried] = None
                rest = replace(job, **dict.fromkeys(apart)) if apart else job
                run = actor.run.options(max_task_retries=0)
                busy[run.remote(__version__, rest, place, carried, **apart)] = actor, place
        self._unanswered = {actor: call for call, (actor, _) in busy.items()}
        return [results[place] for place in range(len(jobs))]


class _Actor:
    def __init__(self, pickled: bytes) -> None:
        self._pickled = pickled
        self._kept: dict[int, Any] = {}

    @cached_property
    def _function(self) -> Any:
        """Loading it may import torch, which must not pass for a wait for a CPU."""
        return pickle.loads(self._pickled)

    def ready(self) -> None:
        """Returns once the actor has a CPU and has started."""

    def run(self, version: str, job: Any, place: int, carried: str | None, **apart: Any) -> Any:
        """`apart` has the job's fields that have travelled by themselves, or not at all."""
        if carried in apart:
            if place not in self._kept:
                raise _LostError("a Ray actor has restarted")
            apart[carried] = self._kept[place]
        result = _run(version, self._function, replace(job, **apart) if apart else job)
        if carried:
            self._kept[place] = getattr(result, carried)
        return result


def _run(version: str, function: Callable[[J], R], job: J) -> R:
    if version != __version__:
        raise ClusterError(f"{socket.gethostname()} has anachrony {__version__}, not {version}")
    with one_core():
        return function(job)


def _first_done(ray: Any, references: list[Any], needs_cpu: bool) -> Any:
    """With `needs_cpu`, they all end as soon as they have one. A long wait for one is reported."""
    is_reported = False
    while True:
        done, _ = _connected(ray).wait(references, timeout=PATIENCE_SECONDS, fetch_local=False)
        if done:
            return done[0]
        cpus = ray.cluster_resources().get("CPU", 0)
        free = ray.available_resources().get("CPU", 0)
        if not is_reported and (not cpus or (needs_cpu and free < 1)):
            why = f"all {cpus:g} are in use" if cpus else "it has none until a node with some joins"
            logging.getLogger(__name__).warning("Waiting for a CPU of the Ray cluster: %s.", why)
            is_reported = True


def _next_result(ray: Any, running: deque[Any]) -> Any:
    _first_done(ray, [running[0]], needs_cpu=False)
    return _result(ray, running.popleft())


def _result(ray: Any, reference: Any) -> Any:
    try:
        return _connected(ray).get(reference)
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, AnachronyError):
            raise error.cause from None
        raise
    except ray.exceptions.RayError as error:
        raise _LostError(f"the Ray cluster could not finish a job: {error}") from None
