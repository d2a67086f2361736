"""Words of programming that often stand for each other, in English and Chinese. None belongs to one project.

Chinese is searched in pairs of characters, so a longer word is listed by its most telling pair.
"""

GROUPS = [
    line.split()
    for line in """
folder directory dir 目录; database db 据库; config configuration settings preferences 配置 设置;
repo repository 仓库; delete remove drop erase 删除 删掉 去掉 移除;
duplicate dedupe dedup deduplicate twice identical 重复 去重; crash panic segfault 崩溃 闪退;
hang stuck freeze deadlock 卡住 卡死 死锁; slow latency sluggish performance perf 性能 很慢 太慢;
corrupt malformed invalid garbled 损坏 乱码; login signin auth authentication 登录 认证 鉴权;
password credential secret 密码 密钥; dependency dep library package lib 依赖; env environment 环境;
doc docs documentation readme 文档; arg argument param parameter 参数; flag option switch 选项 开关;
func function method 函数; msg message 消息; err error exception 错误 报错 异常; dialog modal popup 弹窗;
button btn 按钮; hotkey shortcut keybinding 快捷; color colour 颜色; image picture icon 图片 图标; url link uri 链接;
endpoint api route 接口 路由; server backend 后端 服务; frontend ui 前端 界面;
release publish ship deploy 发布 部署 上线; upgrade bump 升级; rollback revert 回滚; limit cap max maximum 上限 限制;
min minimum 下限; timeout deadline 超时; retry backoff 重试; cache 缓存; queue 队列; thread worker 线程;
process 进程; concurrent parallel simultaneous 并发 并行; lock mutex; log logging 日志;
search query lookup 搜索 查询; sort order ordering 排序 顺序; filter 过滤 筛选; index 索引; migrate migration 迁移;
column field 字段; row record entry 记录; timestamp time; timezone tz utc 时区; stats statistics metrics 统计 指标;
empty blank 为空 空白; null nil undefined 空值; int integer 整数; str string; bool boolean; temp tmp temporary 临时;
machine computer host device 机器 设备; mac macos osx darwin; js javascript; ts typescript; py python; md markdown;
postgres postgresql pg; k8s kubernetes; prod production 生产 线上; dev development; start launch startup 启动;
exit quit shutdown 退出; skip ignore 跳过 忽略; show display render 显示 渲染 展示; hide hidden 隐藏;
save persist store 保存 存储; upload 上传; download fetch 下载; sync 同步; compress gzip zip 压缩;
encrypt encryption 加密; permission privilege 权限; memory ram oom 内存; leak 泄漏 泄露; port 端口; proxy 代理;
request 请求; response reply 响应; session conversation chat 会话 对话; branch 分支; conflict 冲突; version 版本;
build compile 构建 编译 打包; install 安装; test spec 测试; comment 注释; rename 改名; refactor 重构; default 默认;
validate validation verify 校验 验证; parse parser 解析; plugin extension 插件; template 模板; theme 主题;
translate i18n locale 翻译; notify notification alert 通知; email mail 邮件; pagination paging 分页;
stale outdated expired 过期; flaky intermittent 偶发; model 模型; token 令牌; path 路径; script 脚本;
account 账号 账户; container docker 容器; scroll 滚动; layout 布局; style css 样式; helper util utility
""".replace("\n", " ").split(";")
]
