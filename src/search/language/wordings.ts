/**
 * What descriptions call a thing, and after `<` the ways in which a request puts it: shell commands, idioms, purposes
 * and parts. It holds one way only, so a word that has other senses, such as `cat` or `hit`, costs little here.
 */
export const WORDINGS = `
read file < cat head tail 读文件
list directory < ls pwd
create directory < mkdir
delete < rm rmdir del unlink tear-down teardown take-down get-rid throw-away throw-out trash nuke evict invalidate
move rename < mv
copy < cp scp rsync
edit replace < sed
size < du df disk-space how-big how-large biggest largest smallest 多大
fetch url < curl wget
process < ps pid
permission < chmod chown share allowed permitted 分享 共享
shell exec < ssh sh zsh
create < spin-up set-up start open file raise cut draft new fresh 提 拉 开 起
start run < kick-off fire-up bring-up trigger
stop close < shut-down turn-off wind-down
get read < look-at look-into pull-up check-out print dump inspect peek catch-up contents 看一下 看下 瞧
search < look-for looking-for track-down dig-up hunt where mentions mentioning containing
write add < jot write-down note-down put record log 记一下 记一笔
update edit < tweak adjust correct mark reopen reassign bump typo 改一下 调整 标记
send post message < tell ping announce notify dm inform let-know broadcast 通知 告诉 说一声
reply comment < respond answer follow-up chime-in 回复 回一下
history message < said say discussed conversation talked talking catch-up 聊 说了 聊天记录
reaction < thumbs-up thumbs upvote like checkmark
user member < who whom everyone someone somebody colleague coworker teammate 谁 哪些人
count < how-many 多少 几个
info metadata < modified timestamp mtime 修改时间
multiple < two three four both together at-once one-go 一次性 同时
sum < plus add-up 加起来 加法
calculate < minus times divided percent-of work-out
compare < side-by against better-than
summary < gist sum-up boil-down key-points takeaways
explain < mean meaning 什么意思 含义
think < step-by brainstorm ponder work-through figure-out break-down 想清楚 想一想 梳理

navigate url < go-to head-to pull-up homepage localhost refresh reload 首页 官网 主页
click < hit push button link checkbox tick 按钮 点一下 点开
fill type input < enter box textbox textarea search-bar text-field username password 输入框 搜索框 文本框
select option < dropdown drop-down picker 下拉框 下拉
key press < escape esc ctrl cmd backspace arrow hotkey 回车 快捷键
hover < mouse-over tooltip 鼠标
dialog < confirmation prompt banner 确认框 提示框
screenshot < look-like looks-like picture-of snap 长什么样
console < warning js-error javascript-error stack-trace 报错
network request < api-call xhr ajax http traffic payload 接口 抓包
evaluate script < javascript js snippet
emulate < dark-mode light-mode throttle 3g 4g offline geolocation user-agent mobile iphone 深色 暗色 弱网
resize viewport < mobile phone iphone tablet responsive wider narrower smaller bigger 手机
css style < font color margin padding 字体 颜色
wait < appear disappear finishes spinner 出现 消失
performance < sluggish laggy bottleneck load-time lcp web-vitals
browser page < site website tab popup 网页 网站

issue < bug ticket feature-request bug-report reported 缺陷
status check < ci green passing passed failing pipeline 流水线
commit < git-log history 提交记录
file change < diff touched
review < approve lgtm request-changes sign-off 批准
merge < squash land 合了 合掉
repository < project open-source codebase 项目 开源
code < function definition usage implementation
branch < main master develop trunk

kubernetes < cluster pod replica namespace 集群
context < cluster kubeconfig 集群
log < tail stdout stderr crash crashing crashloopbackoff
apply < deploy manifest
resource < pod deployment configmap ingress statefulset daemonset cronjob
port forward < tunnel expose
sql query < database db table row postgres mysql sqlite 数据库 查库
redis key < cache cached ttl 缓存
property field schema < column 列
record < row 一行
observation < fact
relation < link connect connection unlink 关联
file < dockerfile makefile readme gitignore dotfile
directory tree < layout 目录结构
upload < attach file-picker
comment < note feedback remark
self bot < whoami
rollout < restart redeploy rollback roll-back 重启 回滚
wait < pause until

weather forecast < raining sunny cold hot umbrella degrees 下雨 冷不冷 热不热
convert currency < dollar euro yen pound usd eur 美元 欧元 人民币
calendar event < meeting free busy appointment reschedule invite 有空 约 会议
reminder task < remind todo forget 提醒 别忘
route direction < get-to drive commute eta 怎么走 多远
email < inbox cc unread 收件箱
transcribe < speech-to dictation 转文字
speech < read-aloud out-loud narrate 朗读 念
price < how-much worth 多少钱
news < happening headline 发生了
web search < google look-up online internet 上网 网上

line-chart trend < over-time time-series timeline growth daily weekly monthly yearly 趋势 走势 变化
bar-chart column-chart < compare ranking side-by 对比 排名
pie-chart proportion < share breakdown percentage split make-up 占比 构成 份额
scatter < against versus vs related correlated 相关 相关性
histogram boxplot distribution < spread outlier quartile median variance frequency 异常值 中位数
funnel < conversion drop-off dropoff churn 转化率 流失
organization hierarchy < org-chart reports-to reporting-line 组织架构 汇报关系
fishbone < root-cause ishikawa cause-and 根因 鱼骨图
venn < overlap intersection in-common 交集 重叠
radar < spider
flow-diagram < process workflow procedure 流程
network-graph < dependency topology 拓扑 关系图
progress < gauge meter
map < province county geographic location 省份 各省
`;
