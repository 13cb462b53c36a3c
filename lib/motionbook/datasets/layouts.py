"""What the paths within a folder say: each recording's split, class and group.

A name here is a recording's path relative to the folder, with forward slashes.
"""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from motionbook.datasets.pieces import sources_of
from motionbook.datasets.table import comparable, one_spelling

_SIDES = {
    "train": "train training entrenamiento entraînement apprentissage treino treinamento "
    "addestramento εκπαίδευση обучение 训练 训练集",
    "validation": "val valid validation validación validação validazione validierung επικύρωση "
    "валидация 验证 验证集",
    "test": "test testing prueba teste δοκιμή έλεγχος тест 测试 测试集",
}
#: The side of a split that each word means.
SPLITS = {comparable(word): side for side, words in _SIDES.items() for word in words.split()}

_KTH = r"(?P<person>person\d\d)_(?P<action>[a-z]+)_d[1-4]"
_WEIZMANN = (
    r"(?<![^/ ])(?P<person>daria|denis|eli|ido|ira|lena|lyova|moshe|shahar)"
    r"_(?P<action>bend|jack|p?jump|run|side|skip|walk|wave[12])[12]?(?![^\W_])"
)
_CASIA_B = r"(?<!\d)(?P<take>(?P<person>\d{3})[-/](nm|bg|cl)-0\d)[-/]\d{3}(?!\d)"
_HMDB = r"(?P<action>[a-z_]+)/(?P<take>[^/]+_(?P=action))_[fhlu]_[cn]m_np\d_"
_LAYOUTS = [re.compile(layout, re.IGNORECASE) for layout in (_KTH, _WEIZMANN, _CASIA_B, _HMDB)]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Published:
    """What a name in the style of KTH, Weizmann, CASIA B or (J-)HMDB gives. The rest is empty.

    `take` is shared by the clips of one filming. `clip` is shared by a video and its frames.
    """

    clip: str
    action: str = ""
    person: str = ""
    take: str = ""


def leave_out(names: Sequence[str | Path], cause: str) -> None:
    """Remark on recordings or files that are not used, if there are any."""
    if names:
        more = f" and {len(names) - 5} more" if len(names) > 5 else ""
        log.warning("%s%s: left out, because %s", ", ".join(map(str, names[:5])), more, cause)


def published(names: Iterable[str]) -> dict[str, Published]:
    """Those of the names that are in a published set's style, with what each says."""
    found = {}
    for name in names:
        match = next(filter(None, (layout.search(name) for layout in _LAYOUTS)), None)
        if match:
            clip = re.sub(r"(_uncomp)?(\.\w+)?$", "", name[match.start() :]).replace("/", "-")
            fields = {field: text.lower() for field, text in match.groupdict().items()}
            found[name] = Published(clip.lower(), **fields)
    return found


def splits_and_classes(names: Sequence[str]) -> tuple[dict[str, str], dict[str, str]]:
    """Each name's split, and its top folder besides that. Either may be empty."""
    folders = _unwrapped({name: name.split("/")[:-1] for name in names})
    sides = {SPLITS.get(comparable(folder)) for each in folders.values() for folder in each}
    holds_out = len(sides) > 1 and bool(sides & {"test", "validation"})
    splits = dict.fromkeys(names, "")
    for name, each in folders.items():
        words = [folder for folder in each if comparable(folder) in SPLITS]
        # Where nothing is held out, train/1.mp4 shows a train, and judo/training/1.mp4 a lesson.
        if words and (holds_out or (len(each) > 1 and each[0] in words)):
            splits[name] = SPLITS[comparable(words[0])]
            each.remove(words[0])
            if len(each) > 1 and each[0] == words[0]:  # train.zip, unpacked into train/
                del each[0]
    tops = [each[0].strip() if each else "" for each in _unwrapped(folders).values()]
    return splits, dict(zip(names, one_spelling(tops)))


def _unwrapped(folders: dict[str, list[str]]) -> dict[str, list[str]]:
    """Without the folders that hold everything, as an archive's does, unless one is the class."""
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*folders.values()))))
    if shared == max(map(len, folders.values())):
        shared = max(shared - 1, 0)
    return {name: each[shared:] for name, each in folders.items()}


def published_classes(known: Mapping[str, Published], folders: Mapping[str, str]) -> dict[str, str]:
    """The folders, if they sort the clips by action or by person; or else what the names say.

    That is the action or, where there is only one, the person.
    """
    sorted_into = [folders[name] for name in known]
    actions = [each.action for each in known.values()]
    people = [each.person for each in known.values()]
    several = len(set(sorted_into) - {""}) > 1
    by_folder = decides(actions, sorted_into) or _one_to_one(people, sorted_into)
    if several and all(sorted_into) and by_folder:
        return dict(zip(known, sorted_into))
    labels = people if len(set(actions)) == 1 and all(people) else actions
    labels = [label or person for label, person in zip(labels, people)]
    if several and any(folder not in ("", label) for folder, label in zip(sorted_into, labels)):
        log.warning(
            "The classes are taken from the recordings' names (%s, ...), not from their folders. "
            "To choose others, write a labels.csv.",
            labels[0],
        )
    return dict(zip(known, labels))


def inferred_groups(labels: Mapping[str, str], ungrouped: Iterable[str]) -> dict[str, str]:
    """The groups that names give, from every name's class. A remark covers those `ungrouped`."""
    groups = _published_groups(published(labels), labels)
    sources = sources_of(labels)
    pieces = {name: sources[name] for name in ungrouped if name in sources and not groups.get(name)}
    if pieces:
        name, source = next(iter(pieces.items()))
        log.warning(
            "By their names, %d recordings are pieces of %d source(s), as %s is of %r. Each source "
            "is a group. To choose others, give labels.csv a group column.",
            *(len(pieces), len(set(pieces.values())), name, source),
        )
    return {name: groups.get(name) or pieces.get(name) or name for name in labels}


def _published_groups(known: Mapping[str, Published], labels: Mapping[str, str]) -> dict[str, str]:
    """The person; but where the classes are the people, or none is named, the take if any."""
    classes = [labels[name] for name in known]
    people = [each.person for each in known.values()]
    actions = [each.action for each in known.values()]
    identifying = _one_to_one(classes, people) and not _one_to_one(classes, actions)
    groups = [each.take if identifying else each.person or each.take for each in known.values()]
    return dict(zip(known, one_spelling(groups, key=lambda group: group.replace("/", "-"))))


def decides(keys: Sequence[str], values: Sequence[str]) -> bool:
    """Whether equal keys always have equal values."""
    return len(set(zip(keys, values))) == len(set(keys))


def _one_to_one(first: Sequence[str], second: Sequence[str]) -> bool:
    return decides(first, second) and decides(second, first)
