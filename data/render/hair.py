"""Hair: a hairline on the scalp, and locks combed over the skull that then fall."""

from functools import cache

import numpy as np
from scipy.spatial import ConvexHull

from data.render.geometry import Part, ramp, sheets, unit
from data.render.makehuman import bust, mask
from data.render.people import HAIRS, Person, linear

CENTRE = np.array([0, 7.45, 0.55])  # of the skull
CROWN, KNOT = np.array([0, 8.4, 0.1]), np.array([0, 7.55, -0.55])
CUTS = {  # length, height above the scalp, lowest point, comb, curl
    "bald": (0.2, 0.02, 6.5, "back", 0),
    "buzz": (0.1, 0.02, 6.5, "crown", 0),
    "short": (0.4, 0.13, 6.5, "crown", 0.012),
    "parted": (0.8, 0.17, 6.5, "part", 0.008),
    "swept": (0.7, 0.2, 6.5, "back", 0.012),
    "mop": (1.1, 0.19, 6.5, "crown", 0.012),
    "curly": (0.35, 0.33, 6.4, "back", 0.055),
    "bob": (2.7, 0.16, 6.3, "part", 0.008),
    "long": (3.6, 0.15, 5.2, "part", 0.012),
    "wavy": (3.2, 0.24, 5.6, "part", 0.06),
    "ponytail": (1.5, 0.07, 5.8, "back", 0.004),
}


def azimuth(points: np.ndarray) -> np.ndarray:
    """Return degrees round the head: 0 at the nose, 90 at either ear."""
    return np.degrees(np.arctan2(abs(points[..., 0]), points[..., 2] - 0.5))


@cache
def skull() -> np.ndarray:
    """Return the planes of the head's convex hull, each as the p with p . (x - CENTRE) = 1."""
    skin = bust().skin
    head = skin[(mask("ears") < 0.1) & (skin[:, 1] > 6.3) & (skin[:, 2] < 1.54)]
    planes = ConvexHull(head[(head[:, 1] > 7.4) | (azimuth(head) > 50)] - CENTRE).equations
    return (planes[:, :3] / -planes[:, 3:]).T.astype(np.float32)


def radius(directions: np.ndarray) -> np.ndarray:
    return 1 / (directions.astype(np.float32) @ skull()).max(-1)


class Haircut:
    def __init__(self, person: Person) -> None:
        self.rng = rng = np.random.default_rng([person.seed, 2])
        self.style = person.hair
        self.length, self.height, self.lowest, self.comb, self.curl = CUTS[self.style]
        self.height *= rng.uniform(0.8 if self.length > 2 else 0.5, 1.25)
        self.lowest += rng.uniform(-0.25, 0.25)
        self.colour = linear(HAIRS[person.hair_colour]) * rng.uniform(0.75, 1.25)
        self.forehead = rng.uniform(7.84, 8.02) + 0.06 * person.male
        self.temples = person.male * rng.uniform(0, min(0.35, person.age / 170))
        self.sideburns = rng.uniform(7, 7.25) + 0.1 * (not person.male)
        self.shaved = self.style == "bald" and rng.random() < 0.4
        self.falls = self.length > 2
        self.fringe = self.falls and rng.random() < 0.3
        self.tucked = rng.random() < 0.3
        self.parting = rng.choice([-1, 0, 1]) * rng.uniform(0.2, 0.45)

    def inside(self, points: np.ndarray) -> np.ndarray:
        """Return about how far `points` lie inside the hairline; bare skin is negative."""
        top, side = self.forehead + self.temples, self.sideburns
        around = [0, 18, 36, 50, 60, 67, 76, 82, 102, 114, 135, 180]
        line = [top - self.temples / 2] * 2 + [top, 7.8, 7.5, side, side, 7.38, 7.38, 7, 6.7, 6.6]
        depth = points[:, 1] - np.interp(azimuth(points), around, line)
        if self.style == "bald":
            depth = np.minimum(depth, 7.85 - 0.25 * points[:, 2] - points[:, 1]) - self.shaved
        return depth

    def fullness(self, points: np.ndarray) -> np.ndarray:
        """Return the hair's height above the scalp: short cuts taper toward ears and nape."""
        taper = 1 if self.falls else 0.25 + 0.75 * ramp(7.1, 8.2, points[:, 1])
        return self.height * taper * np.ones(len(points))

    def flow(self, roots: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Return the way that locks from `roots` are combed at `points`."""
        down, front = np.array([0, -1, 0]), ramp(85, 45, azimuth(points))[:, None]
        if self.comb == "back":
            return unit(KNOT - points) - 0.5 * front * down
        if self.comb == "crown":
            return unit(points - CROWN) + 0.4 * down + [self.parting, 0, 0] + (1 - front) * down
        side = np.sign(roots[:, :1] - self.parting) * [1, 0, 0]
        high = ramp(7.5, 8.3, points[:, 1:2])
        aside = side * (high + front) - front * [0, 0, 0.5 + 0.8 * self.tucked]
        aside -= ramp(125, 95, azimuth(points))[:, None] * [0, 0, 1.3 * self.tucked] * (1 - high)
        fringe = (self.fringe & (roots[:, 2] > 0.8) & (abs(roots[:, 0]) < 0.5))[:, None]
        combed = aside * ramp(6.8, 7.3, points[:, 1:2]) + down * (1.1 - high)
        return np.where(fringe, unit(points - CROWN) + down, combed + 0.3 * unit(points - CROWN))

    def locks(self, count: int, ceiling: float) -> Part:
        """Grow about `count` ribbons, none from above the height `ceiling` of a hat."""
        rng, steps = self.rng, 10 if self.length > 1 else 4
        count *= 1 if self.length > 1 else 2
        waves, phases = rng.normal(0, 5, (3, 8)), rng.uniform(0, 6.3, 8)
        brow = rng.uniform(7.45, 7.8)
        outward = unit(rng.normal(size=(5 * count, 3)))
        roots = CENTRE + outward * radius(outward)[:, None]
        order = np.argsort(self.inside(roots) < 0.02, kind="stable")[:count]
        roots = roots[order]
        alive = (self.inside(roots) > 0.02) & (roots[:, 1] < ceiling) & (self.height > 0.03)
        clump = np.sin(roots @ waves + phases)  # neighbours behave alike
        layer = np.clip(rng.uniform(0.5, 1, count) + 0.15 * clump[:, 0], 0, 1.1)
        step = self.length / steps * rng.uniform(0.7, 1.1, count)
        if self.length < 1:
            step *= 0.35 + 0.65 * ramp(7.3, 8, roots[:, 1])
        tail = (np.arange(count) % 5 == 0) & (self.style == "ponytail") & alive
        roots[tail] = KNOT + rng.normal(0, 0.06, (tail.sum(), 3))
        stray = 0.16 * clump[:, 1:4] + rng.normal(0, 0.08, (count, 3))
        ragged = rng.normal(0, 0.04, count) + 0.04 * clump[:, 4]
        points, path, growing = roots, [roots], alive.copy()
        for k in range(1, steps + 1):
            outward = unit(points - CENTRE)
            hanging = tail | (self.falls & (points[:, 1] < 7.3))
            way = self.flow(roots, points) + stray * np.where(hanging, 0.35, 1)[:, None]
            way[tail] = stray[tail] + [0, -k / 3, -1 / k]
            way -= ~hanging[:, None] * outward * (way * outward).sum(1, keepdims=True)
            ahead = points + unit(way) * step[:, None] - CENTRE
            distance, outward = np.linalg.norm(ahead, axis=1), unit(ahead)
            ear = np.exp(-((abs(ahead) - [0.8, 0.3, 0]) ** 2).sum(1) / 0.15) * self.falls
            lift = (self.fullness(points) * layer + 0.1 * ear) * min(1, 0.5 + 2 * k / steps)
            rest = radius(outward) + 0.015 + lift * ramp(ceiling, ceiling - 0.5, ahead[:, 1] + 7.45)
            ahead = CENTRE + outward * np.where(hanging, np.maximum(distance, rest), rest)[:, None]
            ears = self.lowest if self.falls else 7.3 - 0.2 * (self.style == "mop")
            cut = np.interp(azimuth(ahead), [42, 56, 105, 125], [brow, ears, ears, self.lowest])
            room = (points[:, 1] - cut - ragged) / np.maximum(points[:, 1] - ahead[:, 1], 1e-3)
            points = points + (ahead - points) * (np.clip(room, 0.02, 1) * growing)[:, None]
            growing &= room > 1
            path.append(points)
        spine, along = np.stack(path, 1), np.linspace(0, 1, steps + 1)[:, None]
        twist = along * (12 if self.falls else 7) + clump[:, None, 5:8] / self.length * 2
        spine += self.curl * np.sin(twist) * np.minimum(1, 1.5 * along)
        width = min(45 / count / self.length, 1.7 / np.sqrt(count), 0.02 + self.height / 2)
        shade = (0.4 + 0.7 * layer**2) * (1 + 0.15 * clump[:, 7]) * rng.uniform(0.9, 1.1, count)
        return ribbons(spine[alive], width, self.colour * shade[alive, None], rng)


def ribbons(spine: np.ndarray, width: float, colour: np.ndarray, rng: np.random.Generator) -> Part:
    """Make curves (n, points, 3) into ribbons, which the shader widens to face the viewer."""
    count, length, _ = spine.shape
    points, triangles = sheets(np.stack([spine, spine], 2))
    extra = np.zeros((count, length, 2, 4))  # signed half width, way along, own number, across
    extra[..., 0] = np.outer(np.linspace(1, 0.6, length), [-width, width])
    extra[..., 1] = np.linspace(0, 1, length)[:, None]
    extra[..., 2] = rng.random((count, 1, 1))
    extra[..., 3] = [-1, 1]
    tangent = unit(np.gradient(spine, axis=1) + [0, -1e-4, 0]).repeat(2, 1).reshape(-1, 3)
    outward = unit(points - np.minimum(CENTRE, points * [0, 1, 0] + [0, -0.2, 1]))
    sky = np.column_stack([outward * 0.6, np.full(len(points), 0.85)])
    colour, turn = colour.repeat(2 * length, 0), ramp(5.2, 6.6, points[:, 1:2])
    return Part("hair", points, triangles, colour, extra.reshape(-1, 4), turn, tangent, sky)
