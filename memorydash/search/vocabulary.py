"""Words that say nothing about a topic, and verb forms that a stemmer cannot join."""

import re

STOPWORDS = """
a about above after again against ahead all also am an and another any anything are aren as at be because been
before being below between both but by can cannot carry cheers cool could couldn d did didn do does doesn doing don
done down during each else for from further get go good got great had hasn have haven having he hello her here hers
herself hey hi him himself his how i if in into is isn it its itself just keep know let like ll look m me might mine
more morning most much must my myself need nice no nope nor not now of off oh ok okay on once one only onto or other
our ours ourselves out over own please proceed re really right s same say she should shouldn so some something still
such sure t tell than thank that the their theirs them then there these they thing think this those through to too
try under until up us ve very want was wasn way we well were what when where whether which while who whom whose why
will with won would wouldn yeah yep yes yet you your yours
""".split()

# The first group holds words that only look like fillers, as 请求 (request) begins with 请 (please).
CHINESE_FILLERS = re.compile(
    "(?P<word>请求|申请|邀请|请假|目的|饱和|总和|求和|校验和|亲和|实现|出现|发现|统一|唯一|存在|在线|把手)|"
    "为什么|怎么样|是不是|有没有|能不能|什么|怎么|怎样|如何|哪个|哪些|哪里|多少|我们|咱们|你们|他们|这个"
    "|那个|这些|那些|一下|一个|"
    "可以|帮我|请问|你好|您好|谢谢|继续|好的|之前|上次|当时|现在|时候|已经|还是|应该|需要|在吗|开始吧"
    "|接着|是否|来着|为啥|"
    "[的了吗呢吧啊呀嗯是我你他她它请和把在这那就都也给再又很]"
)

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

# These rank like any others, but a prompt and an exchange that share only these are not about the same thing.
EVERYDAY = """
able accept across act actual add afternoon age ago agree allow almost alone along already always amount answer anyone
appear apply approach area around ask available avoid away back bad base basic become begin behind believe best better
big bit body book bottom break brief bring bug build call capital care case cause center certain change check child
choose city class clean clear close code cold come command common compare complete consider contain correct cost count
country course cover create current cut dark data day deal decide decision deep describe detail develop difference
different difficult discuss doubt draft early easy effect either end enough entire error even evening event ever every
everything exact example exist expect explain face fact fail fall false family far fast faster favorite feature feel
few file fill final find fine finish first fix follow forget form forward free friend full fun function future general
generate give group grow guess half hand handle happen happy hard head hear high hold home hope hour house idea
implement important improve include inside instead interest issue item job large last late later latest learn least
leave left less level life light line list little live long lose lot love low lower main make man many matter maybe
mean meet mention message method mind minute miss mode moment month move name near never new night normal note nothing
number often old open option order outside page paragraph part pass past people perhaps person pick piece place plan
play point possible power prefer prepare present pretty probably problem process program project provide pull push put
question quick quite rather reach read ready real reason recent remember remind remove report request rest result
return review rule run second see seem send set settle several share short show side simple since single small someone
soon sort speak special spend stand start state stay step stop story stuff suggest support suppose system table take
talk task team test three time today together tomorrow tonight top total touch true turn two type understand update
use user usual value version wait walk watch water week whole wish without wonder word work world write wrong year
yesterday young
folder memory module script unit upgrade
address amend branch commit compile diff format git lint linter merge pr rebase redo repo rerun retry revert
stage stash status continue help kind next resume sound summarize summary sec typo undo yup lgtm thx awesome perfect
问题 使用 修改 代码 文件 项目 功能 方法 方式 实现 添加 增加 创建 查看 看看 检查 处理 解决 解释 介绍 说明 告诉 知道
觉得 决定 选择 今天 明天 昨天 时间 东西 事情 情况 结果 内容 一些 这样 没有 不能 不要 因为 所以 但是 如果 然后 或者
进行 快速 简单 最后 最近 多久 配置 规则 测试 错误 函数 提交 推送 运行 执行 撤销 重试 总结 等等 稍等 停止 收到 明白
没问 不错 改动 刚才 一遍 重新 再试 一次 全部 所有 完成 确认 开始 同意 建议 方案 按照 修复 更新 直接 好像 感觉
确定 改成 分钟 小时 两个 几个
""".split()
