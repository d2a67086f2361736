"""Words too small or too common to give anything away. Hiding them everywhere would only ruin a session."""

import re

# Scripts that set no space around a word: Thai, Lao, Japanese, Chinese, and Korean, whose endings join the word.
UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
WORD = re.compile(r"[^\W_]+")
EVERYDAY = """
    a about after again all also always am an and any are as ask at back be because been before being both but by call
    called came can come could day dear did do does done down each even ever every first for from get give go going
    good got had has have he hello her here hi him his home how i if in into is it its just keep know last let like
    live lives ll look m made make many may me more most mr mrs ms much must my need never new next no not now of off
    ok okay old on once one only or other our out over own please re real really s said same say see she should so
    some soon still such t take tell than thanks that the their them then there these they thing think this those three
    time to today too two under until up us use used ve very want was way we week well went were what when where which
    while who why will with work works would year yes yet you your
    我 我们 你 你们 他们 这个 那个 什么 可以 不是 没有 一个 现在 今天 已经 因为 所以 但是 如果 需要 问题 名字 文件
    代码 项目 密码 用户 公司 客户 电话 地址 账号 内容 信息 不要 好的 谢谢
"""
TECHNICAL = """
    account address admin agent api app build changeme client code com company config customer data database db
    default demo dev docker email error example false file function get guest host http https id import info internal
    key line list local localhost log login main masked mongo mysql name nil none note notes null number pass password
    path phone port postgres private prod production project public redis return root secret server service session
    set staging string system team test testing text token true type url user username value www
"""
COMMON = frozenset((EVERYDAY + TECHNICAL).split())


def is_common(value: str) -> bool:
    """For a value in lower case. Three common words or more make a phrase, which can be telling."""
    words = WORD.findall(value)
    if len(value) < (2 if value.isalpha() else 3) or not words:
        return True
    return len(words) < 3 and all(word in COMMON for word in words) and "@" not in value
