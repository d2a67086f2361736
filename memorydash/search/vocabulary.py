"""Words that say nothing about a topic, and verb forms that a stemmer cannot join."""

import re

STOPWORDS = """
a about above after again against ahead all also am an and another any anything are aren as at be because been
before being below between both but by can cannot carry cheers continue cool could couldn d did didn do does doesn
doing don done down during each else for from further get go good got great had hasn have haven having he hello
help her here hers herself hey hi him himself his how i if in into is isn it its itself just keep kind know let
like ll look m me might mine more morning most much must my myself need next nice no nope nor not now of off oh ok
okay on once one only or other our ours out over own please proceed re really resume right s same say she should
shouldn so some something sound still such sure t tell than thank that the their theirs them then there these they
thing think this those through to too try under until up us ve very want was wasn way we well were what when where
whether which while who whom whose why will with won would wouldn yeah yep yes yet you your yours
""".split()

CHINESE_FILLERS = re.compile(
    "为什么|怎么样|是不是|有没有|能不能|什么|怎么|如何|哪个|哪些|哪里|多少|我们|你们|他们|这个|那个|这些|那些|一下|一个|"
    "可以|帮我|请问|你好|您好|谢谢|继续|好的|之前|上次|当时|现在|时候|已经|还是|应该|需要|在吗|开始吧|接着"
)
CHINESE_PARTICLES = "的了吗呢吧啊呀嗯是我你他她它请和"

_FORMS = """
become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
child children, choose chose chosen, come came, draw drew drawn, drive drove driven, eat ate eaten, fall fell fallen,
feel felt, find found, fly flew flown, forget forgot forgotten, freeze froze frozen, give gave given, go went gone,
grow grew grown, hang hung, hear heard, hide hid hidden, hold held, index indices, keep kept, know knew known,
lose lost, make made, mean meant, meet met, pay paid, person people, rewrite rewrote rewritten, run ran, say said,
see saw seen, sell sold, send sent, sleep slept, speak spoke spoken, spend spent, stick stuck, take took taken,
teach taught, tell told, think thought, throw threw thrown, understand understood, write wrote written
"""
IRREGULAR = {form: base for base, *forms in map(str.split, _FORMS.split(",")) for form in forms}
