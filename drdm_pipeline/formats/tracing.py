"""People from the ink of a skeleton picture.

Colour alone does not place a joint: hands have dots of the left knee's blue, faces and hands cover body dots, and
several people share one palette. So each joint has candidates, each pair of candidates is scored by the limb between
them, and the best tree of joints is found by dynamic programming, one person after another. Lengths are counted in
stroke radii, which makes the scores independent of the picture's size.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ..people.joints import LIMBS, Joint
from .ink import BLANK, NUM_HUES, Ink
from .segments import distances_to_segment

# The hue of each joint and limb: as OpenPose has them, and with red and blue swapped, as NTED and PIDM do.
PALETTES = (tuple(range(NUM_HUES)), tuple((12 - hue) % NUM_HUES for hue in range(NUM_HUES)))

SAMPLES_PER_LIMB = 64
# ControlNet rounds a limb's angle to whole degrees, so a long limb misses its own dots.
TILTS = np.radians(np.linspace(-0.9, 0.9, 7))
MAX_BLANK_SHARE = 0.3
# Scores. A limb earns 1 for each radius of its length that has its own hue.
DOT_REWARD = 10
JOINT_COST = 1
COVERED_COST = 0.2
BLANK_COST = 1
COVERING_DOT_STRENGTH = 0.25
SAME_DOT_DISTANCE = 1.5
SNAP_DISTANCE = 2.5

CLEAR_DOT_STRENGTH = 0.5
CLEAR_LIMB_SHARE = 0.4
CLEAR_LIMB_LENGTH = 3
# The least clear dots, clear limbs and share of the coloured ink explained. Any one row makes a picture a skeleton.
PROOFS = (
    (3, 2, 0.9),  # a few joints and nothing else
    (0, 6, 0.9),  # limbs as bright as the dots, or dots lost to a small size
    (5, 5, 0.35),  # a body beside hands
    (0, 8, 0.5),  # the same, blurred
)
# Clear dots and as many clear limbs. Some programs draw fingers like limbs, but a hand's dots are all one colour.
MIN_MARKS_OF_PERSON = 3
MAX_TREES = 64

Tree = dict[Joint, int]


@dataclass
class Figure:
    """`joints` maps to (x, y, dot strength). `dots` and `limbs` count those that are clearly drawn."""

    joints: dict[Joint, np.ndarray]
    score: float
    dots: int
    limbs: int

    @property
    def points(self) -> np.ndarray:
        return np.array(list(self.joints.values()))[:, :2]


def trace_people(ink: Ink) -> list[Figure]:
    """The people that the ink shows; none if it does not amount to a skeleton."""
    dots = [ink.dots(hue) for hue in range(NUM_HUES)]
    ends = [ink.limb_ends(hue) for hue in range(NUM_HUES)]
    readings = [_Tracer(ink, palette, dots, ends).figures() for palette in PALETTES]
    figures = max(readings, key=lambda reading: sum(figure.score for figure in reading if figure.limbs))
    people = _assemble(figures)
    evidence = np.array([sum(p.dots for p in people), sum(p.limbs for p in people), _explained_share(ink, people)])
    return people if (evidence >= PROOFS).all(axis=1).any() else []


class _Tracer:
    """One reading of the ink, under one palette."""

    def __init__(self, ink: Ink, palette: tuple[int, ...], dots: list[np.ndarray], ends: list[np.ndarray]) -> None:
        self.ink = ink
        self.candidates = []
        for joint in Joint:
            limb_ends = np.concatenate([ends[palette[limb]] for limb, pair in enumerate(LIMBS) if joint in pair])
            self.candidates.append(self._candidates(dots[palette[joint]], limb_ends, np.concatenate(dots)))
        self.rewards = [DOT_REWARD * rows[:, 2] - JOINT_COST for rows in self.candidates]
        self.links = {pair: self._links(*pair, hue) for pair, hue in zip(LIMBS, palette, strict=False)}

    def figures(self) -> list[Figure]:
        """Connected sets of joints, best first."""
        figures = []
        for _ in range(MAX_TREES):
            tree, score = self._best_tree()
            if score < DOT_REWARD * CLEAR_DOT_STRENGTH - JOINT_COST:
                break
            joints = {joint: self.candidates[joint][index] for joint, index in tree.items()}
            limbs = sum(bool(self.links[a, b][1][tree[a], tree[b]]) for a, b in LIMBS if a in tree and b in tree)
            clear_dots = sum(bool(row[2] >= CLEAR_DOT_STRENGTH) for row in joints.values())
            figures.append(Figure(joints, score, clear_dots, limbs))
            self._use_up(tree)
        return figures

    def _candidates(self, own_dots: np.ndarray, limb_ends: np.ndarray, all_dots: np.ndarray) -> np.ndarray:
        """[candidates, (x, y, dot strength)]: the joint's dots, and the ends of its limbs where there is none."""
        reach = SNAP_DISTANCE * self.ink.radius
        bare_ends = limb_ends[(_distances(limb_ends, _clear(own_dots)) > reach).all(axis=1)]
        # A hand's first dot is drawn right over the wrist's.
        covers = _clear(all_dots)
        covers = covers[(_distances(covers, bare_ends) < reach / 2).any(axis=1)]
        covers[:, 2] = COVERING_DOT_STRENGTH
        return np.concatenate([own_dots, covers, np.pad(bare_ends, ((0, 0), (0, 1)))])

    def _links(self, parent: Joint, child: Joint, hue: int) -> tuple[np.ndarray, np.ndarray]:
        """The limb's score between each two candidates, and whether it is clearly drawn: both [parents, children]."""
        starts, stops = self.candidates[parent], self.candidates[child]
        lengths = _distances(starts, stops) / self.ink.radius
        # Points are complex numbers here, so that tilting is a product.
        start, stop = (starts[:, :2] @ [1, 1j])[:, None, None], (stops[:, :2] @ [1, 1j])[None, :, None]
        steps = (np.arange(SAMPLES_PER_LIMB) + 0.5) / SAMPLES_PER_LIMB - 0.5
        own, blank = (np.full((*lengths.shape, SAMPLES_PER_LIMB), initial) for initial in (False, True))
        height, width = self.ink.hues.shape
        for tilt in TILTS:
            samples = (start + stop) / 2 + (stop - start) * np.exp(1j * tilt) * steps
            rows, columns = samples.imag.round().astype(int), samples.real.round().astype(int)
            at = rows.clip(0, height - 1), columns.clip(0, width - 1)
            hues = self.ink.hues[at]
            own |= (hues == hue) & ~self.ink.bright[at]
            blank &= hues == BLANK
        own_share, blank_share = own.mean(axis=2), blank.mean(axis=2)
        scores = lengths * (own_share - COVERED_COST * (1 - own_share - blank_share) - BLANK_COST * blank_share)
        is_clear = (own_share >= CLEAR_LIMB_SHARE) & (lengths >= CLEAR_LIMB_LENGTH)
        return np.where(blank_share <= MAX_BLANK_SHARE, scores, -np.inf), is_clear

    def _best_tree(self) -> tuple[Tree, float]:
        # totals[joint][candidate] becomes the score of the best subtree that hangs from that candidate.
        totals = [reward.copy() for reward in self.rewards]
        choices = {}
        for parent, child in reversed(LIMBS):
            # The last column stands for leaving the child out.
            options = np.pad(self.links[parent, child][0] + totals[child], ((0, 0), (0, 1)))
            totals[parent] += options.max(axis=1)
            choices[child] = options.argmax(axis=1)
        root = max(Joint, key=lambda joint: totals[joint].max(initial=-np.inf))
        if not len(totals[root]):
            return {}, 0
        tree = {root: int(totals[root].argmax())}
        for parent, child in LIMBS:
            if parent in tree and choices[child][tree[parent]] < len(totals[child]):
                tree[child] = int(choices[child][tree[parent]])
        return tree, float(totals[root].max())

    def _use_up(self, tree: Tree) -> None:
        """Rule out the tree's joints, and the loose ends along its limbs, which would trace the same person again."""
        taken = np.array([self.candidates[joint][index] for joint, index in tree.items()])
        for rows, rewards in zip(self.candidates, self.rewards, strict=True):
            # A limb painted over a dot breaks it into pieces of several hues.
            rewards[(_distances(rows, taken) < SAME_DOT_DISTANCE * self.ink.radius).any(axis=1)] = -np.inf
        for pair in LIMBS:
            if all(joint in tree for joint in pair):
                start, stop = (self.candidates[joint][tree[joint], :2] for joint in pair)
                for joint in pair:
                    rows = self.candidates[joint]
                    on_limb = distances_to_segment(rows[:, :2], start, stop) < SNAP_DISTANCE * self.ink.radius
                    self.rewards[joint][on_limb & (rows[:, 2] < CLEAR_DOT_STRENGTH)] = -np.inf


def _assemble(figures: list[Figure]) -> list[Figure]:
    """A missing joint cuts a body in two, so give each loose piece to the nearest person who lacks its joints."""
    people: list[Figure] = []
    dotted = [joint for figure in figures for joint, row in figure.joints.items() if row[2] >= CLEAR_DOT_STRENGTH]
    for figure in figures:
        # A piece with one dot could be part of a hand, unless no other dot has that colour.
        is_body = figure.dots > 1 or (figure.dots and all(dotted.count(joint) <= 1 for joint in figure.joints))
        lacking = [person for person in people if not person.joints.keys() & figure.joints.keys()]
        if lacking and is_body:
            nearest = min(lacking, key=lambda person: _distances(person.points, figure.points).min())
            nearest.joints |= figure.joints
            nearest.dots += figure.dots
            nearest.limbs += figure.limbs
        elif not people or min(figure.dots, figure.limbs) >= MIN_MARKS_OF_PERSON:
            people.append(figure)
    return people


def _explained_share(ink: Ink, people: list[Figure]) -> float:
    """How much of the coloured ink lies on the people's limbs and joints."""
    near = np.zeros(ink.hues.shape, np.uint8)
    thickness = round(2 * SNAP_DISTANCE * ink.radius)
    for person in people:
        at = {joint: (round(row[0]), round(row[1])) for joint, row in person.joints.items()}
        for start, stop in (*LIMBS, *((joint, joint) for joint in at)):
            if start in at and stop in at:
                cv2.line(near, at[start], at[stop], (1,), thickness)
    coloured = ink.hues < NUM_HUES
    return float(near[coloured].mean()) if coloured.any() else 0


def _clear(dots: np.ndarray) -> np.ndarray:
    return dots[dots[:, 2] >= CLEAR_DOT_STRENGTH]


def _distances(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    return np.linalg.norm(these[:, None, :2] - those[None, :, :2], axis=2)
