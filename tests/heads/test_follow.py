"""The follower's choices, on frames with a patch of noise for each face and a finder that knows."""

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from workbench.heads.finder import Detection, Place
from workbench.heads.follow import Follower
from workbench.heads.search import is_apart
from workbench.yaw.boxes import Box, crop

LEFT, MIDDLE, RIGHT = Box(60, 60, 48), Box(200, 60, 48), Box(340, 60, 48)


def face(name, yaw):
    """One person's faces in two poses are as unlike as two people's."""
    noise = np.random.default_rng([ord(name), yaw]).integers(0, 255, (24, 24), np.uint8)
    return cv2.resize(noise, (48, 48), interpolation=cv2.INTER_NEAREST)


def glance(picture, box):
    pixels = crop(picture, box, 24).ravel() - 127.5
    return pixels / np.linalg.norm(pixels)


def describe(picture, head):
    return glance(picture, head.box)


class Stage:
    """Paints each cast of (name, box, yaw), the first in front, and finds the heads in it."""

    searches = 0

    def show(self, cast):
        frame, self.heads = np.full((120, 400), 127, np.uint8), []
        for name, box, yaw in reversed(cast):
            left, top = round(box.x) - 24, round(box.y) - 24
            frame[top : top + 48, left : left + 48] = face(name, yaw)
        for _, box, yaw in cast:
            rotation = Rotation.from_euler("y", -yaw, degrees=True).as_matrix()
            if is_apart(box, self.heads):
                self.heads.append(
                    Detection(
                        box, 0.9, rotation, score=1, place=Place(box), appearance=glance(frame, box)
                    )
                )
        return frame

    def follow(self, frame, last):
        place = last.place
        nothing = Detection(place.box, score=0, place=place, appearance=glance(frame, place.box))
        return next((head for head in self.heads if head.box.gap(place.box) < 0.7), nothing)

    def candidates(self, grey, area, least):
        self.searches += 1
        self.scanned = grey
        return []

    def upside_down(self, grey, area):
        return []

    def confirm(self, frame, places, misses):
        """The heads whose centres were in the part of the frame that was scanned."""
        centres = [frame[int(head.box.y), int(head.box.x) :][:1] for head in self.heads]
        pairs = zip(self.heads, centres, strict=True)
        return [head for head, centre in pairs if np.shares_memory(centre, self.scanned)]


def follow(casts, describe=describe):
    stage = Stage()
    follower = Follower(stage, describe)
    frames = [follower.update(stage.show(cast), i / 30) for i, cast in enumerate(casts)]
    return [{number: head.box for number, head in heads.items()} for heads in frames], follower


@pytest.mark.parametrize("describe", [describe, None])
def test_a_newcomer_is_noticed_within_half_a_second(describe):
    alone, both = [("a", LEFT, 0)], [("b", RIGHT, 0), ("a", LEFT, 0)]
    boxes, _ = follow([alone] * 20 + [both] * 15, describe)
    assert (boxes[0], boxes[-1]) == ({0: LEFT}, {0: LEFT, 1: RIGHT})


def test_people_who_come_back_in_each_others_seats_keep_their_numbers():
    before, after = [("a", LEFT, 0), ("b", RIGHT, 0)], [("b", LEFT, 0), ("a", RIGHT, 0)]
    boxes, _ = follow([before] * 5 + [[]] * 30 + [after] * 9)
    assert (boxes[20], boxes[-1]) == ({}, {0: RIGHT, 1: LEFT})


@pytest.mark.parametrize("front", [0, 1])
def test_people_who_cross_keep_their_numbers(front):
    walks = [[("a", Box(x, 60, 48), 0), ("b", Box(400 - x, 60, 48), 0)] for x in range(60, 341, 2)]
    boxes, _ = follow([cast[::-1] if front and i else cast for i, cast in enumerate(walks)])
    assert boxes[-1] == {0: RIGHT, 1: LEFT}
    assert all(front in frame for frame in boxes)


@pytest.mark.parametrize("yaw", [0, 40])
def test_a_cut_to_someone_else_is_a_new_number_at_once(yaw):
    boxes, _ = follow([[("a", MIDDLE, 0)]] * 9 + [[("b", MIDDLE, yaw)]] * 9)
    assert boxes == [{0: MIDDLE}] * 9 + [{1: MIDDLE}] * 9


def test_a_stranger_in_an_empty_seat_is_a_new_number():
    boxes, _ = follow([[("a", LEFT, 0)]] * 5 + [[]] * 60 + [[("b", LEFT, 0)]] * 9)
    assert boxes[-1] == {1: LEFT}


@pytest.mark.parametrize("describe", [describe, None])
def test_a_blink_of_the_picture_changes_nothing(describe):
    boxes, _ = follow([[("a", LEFT, 0)], [], [("a", LEFT, 0)]], describe)
    assert boxes == [{0: LEFT}, {}, {0: LEFT}]


def test_a_return_in_an_unseen_pose_gets_the_old_number_once_the_face_shows():
    casts = [[("a", LEFT, 0)]] * 5 + [[]] * 60 + [[("a", RIGHT, 80)]] * 9
    boxes, _ = follow([*casts, [("a", RIGHT, 0)]])
    assert boxes[-2:] == [{1: RIGHT}, {0: RIGHT}]


def test_the_number_given_in_the_meantime_becomes_an_alias(monkeypatch):
    monkeypatch.setattr("workbench.heads.people.JUMP", 2)  # so that the turn counts as smooth
    casts = [[("a", LEFT, 0)]] * 5 + [[]] * 60 + [[("a", RIGHT, 80)]] * 9
    assert follow([*casts, [("a", RIGHT, 0)]])[1].aliases == {1: 0}


def test_a_still_room_is_searched_sparingly():
    assert follow([[]] * 300)[1].finder.searches <= 10


def test_a_turn_during_missing_frames_is_no_cut():
    stage = Stage()
    follower = Follower(stage, describe)
    for time, yaw in (0, 0), (0.04, 0), (0.08, 0), (0.8, 60):
        assert list(follower.update(stage.show([("a", LEFT, yaw)]), time)) == [0]
