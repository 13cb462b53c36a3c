"""Measure one configuration: features for every recording, then each fold in turn."""

from collections import Counter
from collections.abc import Sequence

from motionbook.benchmark.cache import Features, extract_all, recalled, remember
from motionbook.benchmark.configuration import Configuration
from motionbook.benchmark.protocols import Fold, refuse_copies
from motionbook.benchmark.records import provenance
from motionbook.benchmark.results import Result
from motionbook.benchmark.scoring import FoldScore, score_fold
from motionbook.datasets.recording import Recording
from motionbook.methods.method import Method
from motionbook.support.fingerprint import dependencies, fingerprint
from motionbook.support.parallel import run_all
from motionbook.support.storage import digest


def evaluate(config: Configuration, jobs: int | None = None) -> Result:
    """The configuration's result: from the cache, if nothing that decides it has changed."""
    data, method = config.load(), config.make_method()
    recordings = data.recordings
    folds = config.folds(recordings)
    refuse_copies(recordings, config.protocol)
    features = extract_all([r.video for r in recordings], method.stages, jobs, method.name)
    facts = [(r.name, r.label, r.group) for r in recordings]
    contents = [f.path.name if f.path else f.cause for f in features]
    code = method.fingerprint(), fingerprint(__name__), dependencies(), config.fingerprint()
    key = digest(config.name, code, contents, facts, folds)
    if record := recalled(key):
        return Result.of(record).made_now()

    shuffle = config.seed if config.shuffle else None
    tasks = [(method, fold, features, facts, shuffle) for fold in folds]
    scored = run_all(_score, tasks, jobs, f"{method.name}, folds")
    result = Result(
        name=config.name,
        dataset=config.dataset,
        method=method.name,
        protocol=config.protocol,
        profile=config.profile,
        seed=config.seed,
        settings=config.settings,
        conditions=config.conditions,
        shuffle=config.shuffle,
        kind=data.kind,
        parameters=config.parameters(),
        classes=sorted({recording.label for recording in recordings}),
        decisions=[d._replace(fold=k) for k, fold in enumerate(scored) for d in fold.decisions],
        unusable={r.name: f.cause for r, f in zip(recordings, features) if f.cause},
        remarks={r.name: f.remark for r, f in zip(recordings, features) if f.remark},
        seconds={
            "features": round(sum(f.seconds for f in features), 2),
            "classifier": round(sum(fold.seconds for fold in scored), 2),
        },
        fingerprint=config.fingerprint(),
        provenance=provenance(config.command()),
        groups=groups_kept_apart(recordings, folds),
        chosen=[fold.chosen for fold in scored],
    )
    remember(key, result.record())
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


def _score(
    method: Method,
    fold: Fold,
    features: list[Features],
    facts: list[tuple[str, str, str]],
    shuffle: int | None,
) -> FoldScore:
    """Runs in a worker, which maps the arrays from the cache rather than being sent them."""
    names, labels, groups = zip(*facts)
    arrays = [each.array_or_none() for each in features]
    return score_fold(method, fold, arrays, names, labels, shuffle, groups)
