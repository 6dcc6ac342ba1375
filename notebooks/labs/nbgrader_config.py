"""nbgrader's settings for the two labs. docs/teaching.md has the commands."""

c = get_config()  # noqa: F821 (nbgrader supplies it)
c.CourseDirectory.course_id = "head-rotation"
c.Execute.timeout = 300  # seconds for a cell; a student's loops over a whole video can be slow
