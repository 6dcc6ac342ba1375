"""A person in an outfit, as meshes about the centre of the face box."""

from functools import cache

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.spatial import KDTree

from data.render import portrait, wear
from data.render.geometry import Part, normals, ramp, unit
from data.render.hair import Haircut
from data.render.makehuman import bust, mask, morph
from data.render.people import IRISES, Outfit, Person, linear, skin_colour
from data.render.skin import beard, complexion, neckline
from data.render.studio import studio

NECK = (0, 6.6, 0.3)  # the head turns about this point


@cache
def base_sky() -> np.ndarray:
    """Return each vertex's view of the sky (ambient occlusion), found once on the base mesh."""
    base = bust()
    normal = np.concatenate([normals(base.points[i], faces) for i, faces in base.groups.values()])
    directions = unit(np.random.default_rng(0).normal(size=(150, 3)))
    directions = np.concatenate([directions, -directions])
    body, points = Part("skin", base.skin - NECK, base.groups["skin"][1]), base.points - NECK
    seen = [studio().lit(body, points + 0.012 * normal, direction) for direction in directions]
    weight = np.transpose(seen) * np.maximum(normal @ directions.T, 0) * 4 / len(directions)
    share = np.minimum(weight.sum(1, keepdims=True), 1)
    return np.hstack([weight @ directions, share]) * share**0.5


@cache
def anchors() -> np.ndarray:
    """Return well-spread skin vertices, by which hair and glasses follow a person's shape."""
    skin = bust().skin
    gap = np.where((mask("ears") + mask("inside-mouth") < 0.1) & (skin[:, 1] > 5), 9.0, 0)
    gap[abs(skin[:, 0]) > 1.3] = 0
    chosen = list(bust().nearest((0, 7.3, 1.55), (0.74, 7.4, 0.6), (-0.74, 7.4, 0.6)))
    for k in range(70):
        gap = np.minimum(gap, np.linalg.norm(skin - skin[chosen[k]], axis=1))
        chosen += [gap.argmax()] * (k > 1)
    return np.array(chosen)


@cache
def landmark_vertices() -> np.ndarray:
    return bust().nearest(*portrait.LANDMARKS[2:])


class Figure:
    """`parts` to draw, shader `uniforms`, the `neck` pivot and the face box's `size`."""

    def __init__(self, person: Person, outfit: Outfit, locks: int = 260) -> None:
        base, haircut = bust(), Haircut(person)
        own, worn = np.random.default_rng([person.seed, 5]), np.random.default_rng(outfit.seed)
        points = base.points + morph(person.shape)
        eye = points[base.groups["eye_ball"][0]]
        mouth, left, right = points[
            base.nearest((0, 6.61, 1.55), (0.75, 7.5, 0.7), (-0.75, 7.5, 0.7))
        ]
        level = eye[:, 1].mean()
        self.size = float(2.5 * (level - mouth[1]) + 1.14 * (left[0] - right[0])) / 2
        points -= [0, (level + mouth[1]) / 2, eye[:, 2].max() - 0.35]
        fit = RBFInterpolator(base.skin[anchors()], points[anchors()], kernel="linear", degree=1)
        self.neck = fit([NECK])[0]

        cloth, scoop = linear(outfit.colour), worn.choice([0, 0, 0.25, 0.6])
        collared = worn.random() < 0.5 and scoop < 0.5 and not outfit.polo_neck
        extras = [wear.collar(cloth, 0.15 + scoop / 2)] if collared else []
        if outfit.hat != "none":
            extras += wear.hat(outfit.hat == "cap", worn)
        hair = haircut.locks(locks, 99 if outfit.hat == "none" else wear.BRIM)
        extras += [hair] if len(hair.rest) else []
        sky = base_sky().copy()
        if extras:  # hair, hats and collars shade the skin beside them
            near = KDTree(np.concatenate([part.rest[::2] for part in extras]))
            gap = near.query(base.points, distance_upper_bound=0.35)[0]
            sky *= 1 - 0.45 * ramp(0.35, 0, gap)[:, None]
        if outfit.glasses != "none":
            extras += wear.glasses(outfit.glasses == "dark", worn)
        for part in extras:
            part.position = fit(part.rest)

        self.parts = [
            Part(name, base.points[i], faces, turn=base.turn[i, None], sky=sky[i])
            for name, (i, faces) in base.groups.items()
        ] + sorted(extras, key=lambda part: part.material == "lens")
        skin, whiskers, shirt = self.parts[0], beard(person), neckline(base.skin, scoop)
        if outfit.polo_neck:
            shirt = neckline(base.skin, 0) + 0.35
        scalp = np.minimum(haircut.inside(base.skin), 0.5 - 2 * mask("ears"))
        skin.colour = complexion(person)
        skin.extra = np.column_stack([scalp, whiskers, shirt, mask("lips")])
        swell = 0.55 * haircut.fullness(base.skin) * ramp(0, 0.3, scalp) * (outfit.hat == "none")
        swell += own.uniform(0.02, 0.09) * ramp(0.5, 1, whiskers) + 0.05 * ramp(-0.03, 0.1, shirt)
        points[: len(swell)] += swell[:, None] * normals(points[: len(swell)], skin.triangles)
        self.points = points
        self.express({})

        fair = person.skin < 0.4 and person.hair_colour != "black"
        brow = own.uniform([7.44, 0.01, 0.02, 0.7], [7.5, 0.06, 0.036, 1])
        self.uniforms = {
            "hair_colour": haircut.colour,
            "cloth": cloth,
            "stripes": (worn.random() < 0.25 and not outfit.polo_neck)
            * worn.uniform([0, 8], [1, 30]),
            "iris": linear(IRISES[own.integers(4 if fair else 2)]),
            "brow": brow + [0, 0, 0.012 * person.male, 0],
            "grain": [*own.random(2), own.uniform(0.3, 1), np.clip(person.age / 50 - 0.5, 0, 1)],
            "gloss": own.uniform(0.5, 1.6),
            "tone": 0.9 * skin_colour(person.skin),
            "portrait": np.zeros((portrait.SIDE, portrait.SIDE, 4), "f"),
            "density": 0.88 if person.hair in ("buzz", "bald") else 1,
        }

    def landmarks(self) -> np.ndarray:
        """Return the eyes, the tip of the nose and the corners of the mouth, (5, 3)."""
        eyeballs = self.parts[1]
        on_left = eyeballs.rest[:, 0] < 0
        eyes = [eyeballs.position[side].mean(0) + [0, 0, 0.13] for side in (on_left, ~on_left)]
        return np.vstack([eyes, self.parts[0].position[landmark_vertices()]])

    def express(self, units: dict[str, float]) -> None:
        """Set the expression from weights of MakeHuman's face units."""
        points = self.points + morph(units)
        for part, (rows, triangles) in zip(self.parts, bust().groups.values(), strict=False):
            part.position, part.normal = points[rows], normals(points[rows], triangles)
