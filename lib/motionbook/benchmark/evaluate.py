"""Measure one configuration: features for every recording, then each fold in turn."""

from collections import Counter
from collections.abc import Sequence

from motionbook.benchmark.cache import Features, extract_all
from motionbook.benchmark.configuration import Configuration
from motionbook.benchmark.protocols import Fold, make_folds
from motionbook.benchmark.records import provenance, read_record, write_record
from motionbook.benchmark.results import Result
from motionbook.benchmark.scoring import Decision, score_fold
from motionbook.datasets.recording import Recording
from motionbook.errors import InputError, UnusableRecording
from motionbook.methods.method import Method
from motionbook.support.fingerprint import dependencies, fingerprint
from motionbook.support.parallel import run_all
from motionbook.support.storage import cache_dir, digest, is_intact, sealed


def evaluate(config: Configuration, jobs: int | None = None) -> Result:
    """The configuration's result: from the cache, if nothing that decides it has changed."""
    data, method = config.load(), config.make_method()
    recordings = data.recordings
    folds = make_folds(recordings, config.protocol)
    refuse_copies(recordings, config.protocol)
    features = extract_all([r.video for r in recordings], method.stages, jobs, method.name)
    names, labels = [r.name for r in recordings], [r.label for r in recordings]
    group_of = {recording.name: recording.group for recording in recordings}
    contents = [f.path.name if f.path else f.cause for f in features]
    code = method.fingerprint(), fingerprint(__name__), dependencies(), config.fingerprint()
    key = digest(config.name, code, contents, labels, folds, group_of)
    cached = cache_dir() / "scores" / f"{key}.json"
    if is_intact(cached):
        return Result.of(read_record(cached)).made_now()

    shuffle = config.seed if config.shuffle else None
    tasks = [(method, fold, features, names, labels, shuffle) for fold in folds]
    scored = run_all(_score, tasks, jobs, f"{method.name}, folds")
    result = Result(
        name=config.name,
        **vars(config) | {"method": method.name},
        kind=data.kind,
        parameters=config.parameters(),
        classes=sorted(set(labels)),
        decisions=[
            decision._replace(group=group_of[decision.recording], fold=number)
            for number, (decisions, _) in enumerate(scored)
            for decision in decisions
        ],
        unusable={name: f.cause for name, f in zip(names, features) if f.cause},
        remarks={name: r for name, f in zip(names, features) if (r := remark_on(method, f))},
        seconds={
            "features": round(sum(f.seconds for f in features), 2),
            "classifier": round(sum(seconds for _, seconds in scored), 2),
        },
        fingerprint=config.fingerprint(),
        provenance=provenance(config.command()),
        groups=groups_kept_apart(recordings, folds),
    )
    with sealed(cached) as partial:
        write_record(partial, result.record())
    return result.made_now()


def groups_kept_apart(recordings: Sequence[Recording], folds: Sequence[Fold]) -> int:
    """How many groups no fold parts, or 0 if no recording shares its group with another."""
    sizes = Counter(recording.group for recording in recordings)
    parted: set[str] = set()
    for fold in folds:
        parted |= {recordings[i].group for i in fold.train} & {
            recordings[i].group for i in fold.test
        }
    return len(sizes) - len(parted) if max(sizes.values()) > 1 else 0


def remark_on(method: Method, features: Features) -> str:
    """What the stages said of a recording, and an estimator that has a ``remark(sample)``."""
    remarks = list(features.remarks)
    if not features.cause and hasattr(method.estimator, "remark"):
        remarks.append(method.estimator.remark(method.samples(features.load())[0]))
    return "; ".join(filter(None, remarks))


def refuse_copies(recordings: Sequence[Recording], protocol: str) -> None:
    """Refuse one video under two names, unless they share a class and can never be split up."""
    seen: dict[str, Recording] = {}
    for recording in recordings:
        try:
            first = seen.setdefault(recording.video.digest(), recording)
        except UnusableRecording:
            continue  # it is reported with the features
        pair = f"{first.name} and {recording.name} are the same video"
        if first.label != recording.label:
            raise InputError(f"{pair}, in two classes")
        side = "split" if protocol == "given-split" else "group"
        if protocol and getattr(first, side) != getattr(recording, side):
            raise InputError(f"{pair}, which must not be on both sides of a split")


def _score(
    method: Method,
    fold: Fold,
    features: list[Features],
    names: list[str],
    labels: list[str],
    shuffle: int | None,
) -> tuple[list[Decision], float]:
    """Runs in a worker, which maps the arrays from the cache rather than being sent them."""
    arrays = [None if f.cause else f.load() for f in features]
    return score_fold(method, fold, arrays, names, labels, shuffle)
