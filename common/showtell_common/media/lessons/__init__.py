"""Turns what a user has (folders, zips, projects, data sets) into named lessons."""

from showtell_common.media.lessons.finding import open_lessons
from showtell_common.media.lessons.lesson import LessonFiles, Lessons

__all__ = ["LessonFiles", "Lessons", "open_lessons"]
