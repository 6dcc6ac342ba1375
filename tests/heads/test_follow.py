"""The follower's choices, with a finder that reads heads from a list in place of a picture."""

import numpy as np

from workbench.heads.boxes import Box
from workbench.heads.finder import Head
from workbench.heads.follow import HeadFollower

BIG, SMALL, FAR = Box(100, 100, 80), Box(200, 100, 70), Box(500, 100, 80)


class ListFinder:
    searches = 0

    def find(self, boxes):
        self.searches += 1
        return [Head(box, 1, 0, 3, np.zeros(9)) for box in sorted(boxes, key=lambda b: -b.size)]

    def settle(self, boxes, box, **_):
        near = [other for other in boxes if other.gap(box) < 0.4]
        return Head(near[0] if near else box, len(near), 0, 3, np.zeros(9))


def follow(frames, point=None):
    follower = HeadFollower(ListFinder(), point)
    heads = [follower.update(frame, i / 30) for i, frame in enumerate(frames)]
    return [head and head.box for head in heads], follower


def test_the_largest_at_the_start_stays_the_one():
    assert follow([[SMALL, BIG], [SMALL.scaled(1.3), BIG]])[0] == [BIG, BIG]


def test_a_point_chooses_a_head_and_waits_for_it():
    assert follow([[BIG], [BIG, SMALL]] * 2, point=(210, 90))[0][0] is None
    assert follow([[BIG, SMALL]] * 2, point=(210, 90))[0] == [SMALL, SMALL]


def test_a_neighbour_is_never_taken_for_the_lost_head():
    boxes, follower = follow([[BIG]] * 5 + [[BIG, SMALL]] * 5 + [[SMALL]] * 60 + [[BIG, SMALL]] * 9)
    assert boxes[10:70] == [None] * 60
    assert boxes[-1] == BIG
    assert follower.visit == 1


def test_nor_is_a_neighbour_who_walks_into_its_place():
    walk = [[Box(x, 100, 70)] for x in np.linspace(200, 100, 60)]
    assert follow([[BIG, SMALL], *walk])[0][1:] == [None] * 60


def test_a_lone_head_is_found_again_anywhere_and_counted():
    boxes, follower = follow([[BIG]] + [[]] * 60 + [[FAR]] * 9)
    assert (boxes[-1], follower.visit) == (FAR, 1)


def test_a_neighbour_who_looks_away_for_long_is_still_a_neighbour():
    assert follow([[BIG, SMALL]] + [[]] * 200 + [[SMALL]] * 9)[0][-1] is None


def test_a_neighbour_who_has_left_does_not_bar_the_way_back():
    assert follow([[BIG, SMALL]] + [[]] * 200 + [[FAR]] * 9)[0][-1] == FAR


def test_a_blink_of_the_picture_is_no_new_visit():
    boxes, follower = follow([[BIG], [], [BIG]])
    assert (boxes, follower.visit) == ([BIG, None, BIG], 0)


def test_an_empty_room_is_searched_sparingly():
    assert follow([[]] * 300)[1].finder.searches <= 101
