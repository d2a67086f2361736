"""A command answers in the person's language. A model is always spoken to in English."""


def test_remember_answers_in_chinese(project):
    assert project.call("/commands/remember", text="Use tabs.", language="zh")["text"].startswith("已记入")


def test_remember_refuses_in_chinese(project):
    assert not project.refused("/commands/remember", text=" ", language="zh-CN").isascii()


def test_what_it_writes_for_the_model_stays_english(project):
    project.call("/commands/remember", text="Use tabs.", language="zh")
    assert project.start(language="zh")["text"].isascii()


def test_a_tool_answers_in_english(project):
    answer = project.call("/tools/mh_remember", arguments={"text": "Use tabs."}, language="zh")
    assert answer["text"].startswith("Remembered")
