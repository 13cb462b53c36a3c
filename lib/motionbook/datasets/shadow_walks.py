"""``shadow-walks``: generated people who walk past a raised camera, in two sessions."""

from dataclasses import replace
from itertools import product

from motionbook.datasets.recording import Recording
from motionbook.datasets.rendered import Rendered
from motionbook.profiles import check_profile
from motionbook.synthetic.conditions import check_count, check_flag, check_range, stream
from motionbook.synthetic.costume import Costume
from motionbook.synthetic.shadow_walk import ShadowWalk, Site, draw_path, draw_sun
from motionbook.synthetic.skeleton import Build
from motionbook.synthetic.walking import Gait

#: People, and the height of the 16:9 frame.
SIZES = {"smoke": (3, 180), "quick": (12, 360), "paper": (12, 720)}

#: Of the path, in metres: a little over four gait cycles.
LENGTH = 6.0


def load(
    profile: str,
    seed: int,
    *,
    people: int | None = None,
    walks: int = 3,
    height: int | None = None,
    camera_height: float = 4.5,
    direction: float = 25.0,
    sun_azimuth: float = 0.0,
    sun_elevation: float = 50.0,
    sun_spread: float = 15.0,
    camera_motion: float = 0.0,
    both_ways: bool = True,
    clones: bool = False,
    fixed_sun: bool = False,
    hours: float = 0.0,
    turn: float = 0.0,
    coat: bool = False,
    bag: bool = False,
) -> list[Recording]:
    """The walks, by person and session. Each one's `truth` is its :class:`ShadowWalk`.

    :class:`Site` describes the conditions of the camera and the sun.

    Parameters
    ----------
    walks
        In each session.
    both_ways
        If false, everyone walks from left to right, as in the paper.
    clones
        Everyone has the same body, gait and clothes: a control, which must score at chance.
    fixed_sun
        One sun for each person and session, where there is otherwise one for each walk.
    hours, turn, coat, bag
        Changes to the second session alone. It is so many hours later, at 15 degrees of azimuth
        and 5 of elevation an hour; its path is turned by so many degrees under the same sun and
        camera; everyone wears a coat; everyone carries a bag.
    """
    usual_people, usual_height = SIZES[check_profile(profile)]
    people = check_count("people", usual_people if people is None else people, 1, 100)
    walks = check_count("walks", walks, 1, 12)
    for name, flag in {"both_ways": both_ways, "clones": clones, "fixed_sun": fixed_sun}.items():
        check_flag(name, flag)
    coat, bag = check_flag("coat", coat), check_flag("bag", bag)
    first = Site(
        seed,
        check_count("height", usual_height if height is None else height, 72, 2160),
        LENGTH,
        check_range("camera_height", camera_height, 2, 30),
        check_range("direction", direction, -75, 75),
        check_range("sun_azimuth", sun_azimuth, -360, 360),
        check_range("sun_elevation", sun_elevation, 20, 85),
        check_range("sun_spread", sun_spread, 0, 45),
        check_range("camera_motion", camera_motion, 0, 100),
    )
    sites = {1: first, 2: _second_site(first, hours, turn)}

    recordings = []
    for number, session, take in product(range(1, people + 1), sites, range(1, walks + 1)):
        label, site = f"person{number:02}", sites[session]
        visit, name = f"{label}-session{session}", f"{label}/{label}-session{session}-walk{take}"
        person = (seed, "clone" if clones else label)
        costume = _costume(person, 1 if clones else session)
        if session == 2 and coat:
            costume = costume.with_coat(stream(person, "coat"))
        if session == 2 and bag:
            costume = costume.with_bag(stream(person, "bag"))
        scene = ShadowWalk(
            site,
            (seed, name),
            Build.draw(stream(person, "build")),
            costume,
            draw_sun(stream((seed, visit if fixed_sun else name), "sun"), site),
            *draw_path(stream((seed, name), "path"), both_ways),
            Gait.draw(stream(person, "gait")).varied(stream((seed, name), "gait")),
        )
        recordings.append(Recording(name, Rendered(scene), label, name, str(session), scene))
    return recordings


def _second_site(first: Site, hours: float, turn: float) -> Site:
    hours = check_range("hours", hours, 0, 5)
    turn = check_range("turn", turn, -75 - first.direction, 75 - first.direction)
    return replace(
        first,
        direction=first.direction + turn,
        sun_azimuth=first.sun_azimuth + turn + 15 * hours,
        sun_elevation=max(first.sun_elevation - 5 * hours, 20.0),
    )


def _costume(person: tuple[int, str], session: int) -> Costume:
    """A session's clothes. Skin and hair stay the person's own."""
    own = Costume.draw(stream(person, "looks"), folk=False)
    clothes = Costume.draw(stream(person, f"clothes {session}"), folk=False)
    return replace(clothes, skin=own.skin, hair=own.hair, long_hair=own.long_hair)
