/**
 * The usual words of software and office work. The words of a line can stand for each other, and its first in each
 * script is the usual translation. `-` joins the words of a phrase. A word with several senses is on several lines.
 */
export const SOFTWARE = `
create new make add generate 创建 新建 建立 新增 建 创立
add append insert attach 添加 增加 追加 加入 插入 加上 加 附加
generate produce create 生成 产生 制作 做
delete remove erase drop destroy discard 删除 删掉 移除 去掉 删 销毁 去除 丢弃
clean cleanup clear purge prune wipe flush 清理 清除 清空 清掉
update modify edit change patch alter amend revise 更新 修改 更改 改 变更 改动 改成 修订
edit modify rewrite 编辑 改写 重写
replace substitute swap overwrite 替换 覆盖 换成 取代
rename move 重命名 改名 更名
move relocate transfer 移动 挪 移到 搬 转移 移
copy duplicate clone 复制 拷贝 副本
paste clipboard 粘贴 剪贴板
get fetch retrieve obtain read grab 获取 取得 得到 拿到 取出 获得 取 拿
read view open load 读取 阅读 读 读出
get view show display see list 查看 显示 展示 看看 看 查阅
list enumerate all 列出 列表 列举 清单 罗列 有哪些 一览
search find lookup look-up query seek locate grep 搜索 查找 搜 找 检索 寻找 找出 找到 搜寻
query search get 查询 查
write save store 写入 写 编写 撰写 写进
save store persist keep set 保存 存储 储存 存 存入 存到
set assign configure 设置 设定 设为 设成 赋值
open launch 打开 开启 开
close shut quit exit 关闭 关掉 退出 关
start begin launch boot 启动 开始 开启 发起
stop halt terminate kill end abort 停止 终止 结束 停掉 杀掉 中止 停
restart reboot relaunch 重启 重新启动
pause suspend 暂停 挂起
resume continue 继续 恢复
run execute exec invoke evaluate eval 运行 执行 跑
call invoke 调用
cancel abort revoke dismiss 取消 撤销 作废
rollback roll-back undo revert 回滚 撤销 回退 撤回 还原
restore recover 恢复 还原 找回
reset reinitialize 重置 复位
retry 重试
refresh reload 刷新 重新加载 重载
load 加载 载入
enable activate turn-on toggle 启用 开启 激活
disable deactivate turn-off toggle 禁用 停用
switch toggle change select 切换 切到 换
select choose pick 选择 选中 选 挑选 选取
install setup set-up 安装 装
uninstall remove 卸载
upgrade update bump 升级
downgrade 降级
deploy deployment release ship rollout 部署 上线
publish release post 发布 发表 发版
upload attach 上传 传
download fetch 下载
import ingest 导入
export dump 导出
convert transform turn-into 转换 转成 转为 转化 转
format formatting 格式 格式化 排版
parse decode 解析
extract pull-out 提取 抽取
scrape crawl spider crawler 抓取 爬取 爬虫 采集
merge combine join concatenate 合并 合入 合成 整合 拼接
split divide separate 拆分 分割 切分 拆
compare diff difference comparison versus vs 比较 对比 差异 区别 比对
sort order rank 排序 排列
rank ranking top leaderboard 排名 排行 排行榜
filter narrow 筛选 过滤
group aggregate 分组 聚合 汇总
count tally number 计数 数量 多少 个数 数目
calculate compute calculation calculator 计算 算 计算器
sum add total plus 求和 相加 总和 合计 加法 之和
average mean avg 平均 均值
summary recap digest tldr overview abstract condense 总结 摘要 概括 概要 概述 归纳
translate translation translator 翻译 译成
explain describe explanation 解释 说明 讲解
describe detail info inspect 描述 详情 详细 明细
info information metadata detail 信息 资料
analyze analysis examine insight analytics 分析 剖析
check verify validate confirm inspect 检查 验证 校验 核对 检验 确认 检测
detect recognize identify recognition 识别 检测 辨认
review audit inspect 审查 评审 审核 审阅 复查
audit 审计
approve approval accept 批准 审批 同意 接受
reject decline deny refuse 拒绝 驳回
assess evaluate rate assessment 评估 评价 评测 测评
predict forecast projection estimate 预测 预报 预估 估算
recommend suggest suggestion advice tip recommendation 推荐 建议
optimize improve enhance tune speed-up boost 优化 改进 提升 调优 改善 加速
fix repair resolve solve mend 修复 解决 修 修正 修好
debug troubleshoot diagnose 调试 排查 诊断 排错 定位
test testing qa 测试 测
unit-test 单元测试 单测
mock stub fake simulate emulate 模拟 仿真
monitor watch observe track 监控 监测 监视 监听 观察
track trace follow 追踪 跟踪 链路
record recording capture 录制 录 录像
wait sleep delay until 等待 等到 延时
send post deliver 发送 发 发给 发出 推送
receive 接收 收到
reply respond answer response 回复 答复 回答 回应
forward 转发
share 分享 共享
invite invitation 邀请 拉进
join 加入
assign assignee delegate 分配 指派 委派
subscribe subscription follow 订阅 关注
notify notification alert 通知 告知
alert alarm warning warn 告警 警告 报警 预警
remind reminder 提醒
schedule cron timer recurring 定时 调度 排期 定期
sync synchronize 同步
async asynchronous 异步
backup back-up snapshot 备份
archive 归档 存档
compress zip gzip archive 压缩 打包
decompress unzip extract 解压
encrypt encryption cipher 加密
decrypt 解密
sign signature 签名 签署
encode encoding 编码
connect connection link 连接 连上 接入 连通
reconnect 重连 重新连接
disconnect 断开
login log-in sign-in signin authenticate 登录 登陆 登入
logout log-out sign-out 登出 注销
register signup sign-up enroll 注册 报名
auth authentication authorization oauth sso 认证 鉴权 授权 身份验证
permission access privilege grant acl 权限 授权
role 角色
password passphrase passwd credential 密码 口令
secret credential key token 密钥 凭证 凭据 秘钥
token 令牌
certificate cert tls ssl 证书
security secure safety 安全
vulnerability exploit cve 漏洞
privacy private 隐私 私有
public 公开 公共
lock 锁 锁定 加锁
scan scanner 扫描
file document 文件
document doc docx 文档
documentation docs manual guide reference 文档 手册 指南 说明书
directory folder dir 目录 文件夹
path route 路径
tree hierarchy structure 树 树形 层级 结构
content contents body text 内容 正文
text txt string 文本 文字
string 字符串
line row 行
column field 列
field attribute property 字段 属性
size large big space 大小 尺寸 体积
resize dimension 调整大小 缩放
width 宽度
height 高度
name title 名称 名字
title heading subject 标题 题目
id identifier uid uuid 标识 编号 标识符
type kind category 类型 种类
category classify classification categorize 分类 类别 归类
tag label 标签 标记 打标
status state 状态
version revision 版本
history past previous earlier 历史 以前 之前 过往
recent latest newest last 最近 最新 近期
current active present 当前
multiple batch bulk several many 批量 多个 几个
all every entire whole 所有 全部 整个
recursive 递归
default 默认
template boilerplate scaffold 模板 脚手架
example sample demo 示例 例子 样例 演示
attachment 附件
link url hyperlink address 链接 网址 地址
image picture photo img pic photograph 图片 图像 照片 相片
screenshot screen-capture screen-shot screengrab capture 截图 截屏 屏幕截图 抓图
snapshot 快照
screen display 屏幕
screencast screen-recording 录屏
video clip movie footage 视频 影片
audio sound 音频 声音
voice speech spoken 语音
transcribe transcript transcription 转写 转录 听写
subtitle caption 字幕
media multimedia 媒体
icon logo 图标 标志
font typeface typography 字体
color palette 颜色 配色 色彩
theme 主题
dark dark-mode 深色 暗色 暗黑
style css stylesheet 样式 风格
layout 布局
design 设计
prototype mockup wireframe 原型
animation animate gif 动画 动效
crop trim cut 裁剪 剪辑
watermark 水印
print printer 打印
preview 预览
render 渲染
draw plot sketch paint generate 画 绘制 画出 绘图
chart graph plot visualization visualize diagram 图表 可视化 图 统计图
diagram 示意图 图示
bar-chart column-chart 柱状图 条形图 柱形图
line-chart 折线图 曲线图 趋势图
pie-chart donut 饼图 饼状图 环形图
scatter 散点图
area-chart 面积图
histogram 直方图
heatmap 热力图
radar 雷达图
funnel 漏斗
boxplot box-plot 箱线图 箱形图
waterfall 瀑布
sankey 桑基图
venn 韦恩图 维恩图
gantt 甘特图
word-cloud wordcloud 词云
flowchart flow-diagram flow-chart 流程图
mind-map mindmap 思维导图 脑图
sequence-diagram 时序图
dashboard panel 仪表盘 看板 面板
trend 趋势 走势
distribution spread 分布
proportion percentage percent share ratio 占比 比例 百分比
correlation correlate relationship 相关性
statistics stats statistical 统计
metric indicator kpi measure 指标 度量
report 报告 报表 汇报
table 表 表格 数据表
spreadsheet sheet excel xlsx workbook csv 电子表格 表格 工作表
bitable base 多维表格
cell 单元格
formula equation 公式
pivot 透视表
slide presentation deck ppt pptx powerpoint 幻灯片 演示文稿 课件
page 页面 页
block 块 区块
paragraph section chapter 段落 章节
outline 大纲 提纲
draft 草稿 起草
note memo notebook 笔记 备忘 便签 备注
wiki knowledge-base 知识库 维基 百科
knowledge 知识
graph 图谱
entity 实体
relation relationship 关系 关联
node vertex 节点
memory remember memorize recall 记忆 记住 记下 回忆
forget 忘记 忘掉
think thinking reasoning reason reflect 思考 推理 思维
step stage phase 步骤 阶段 分步 逐步 一步
plan planning roadmap 计划 规划 方案
goal objective target okr 目标
task todo to-do job 任务 待办 事项
issue ticket bug 问题 工单 议题
bug defect fault 缺陷 故障
error exception failure fail crash 错误 报错 异常 失败 出错 崩溃
project 项目 工程
milestone 里程碑
sprint iteration 迭代
priority urgent 优先级 紧急
progress 进度 进展
deadline due 截止 到期
requirement spec specification prd 需求 规格 规范
feature functionality 功能 特性
workflow process flow 工作流 流程
automation automate automatic 自动化 自动
decision decide chose 决定 决策
rule policy convention guideline 规则 策略 约定 规范
handoff handover hand-off 交接 移交
question ask 提问 问 询问
comment remark feedback 评论 留言 评语
comment annotation annotate 注释 批注 注解
feedback 反馈
message msg dm 消息 私信 讯息
chat conversation group 聊天 会话 对话 群聊 群 群组
channel 频道
thread 话题 线程 讨论串 帖子
discuss discussion 讨论
reaction emoji react 表情 点赞 赞
mention 提及
email mail e-mail gmail 邮件 邮箱 电邮
inbox mailbox 收件箱
unread 未读
sms 短信
phone mobile telephone smartphone 手机 电话 移动端 手机号
contact 联系人 通讯录 联系
calendar agenda schedule 日历 日程
meeting conference appointment 会议 开会
minutes 纪要
event 事件 活动
user account person 用户 账号 账户 帐号
member participant 成员 参与者
people colleague teammate coworker staff employee user 同事 员工 人员
team 团队 小组
organization org company 组织 机构
department 部门
admin administrator 管理员
manage management 管理
owner author creator 所有者 作者 负责人
profile bio 资料 个人资料 简介
avatar 头像
bot robot 机器人
agent assistant 智能体 助手
workspace space 工作区 空间 工作空间
drive cloud-storage 云盘 网盘
code source program 代码 源码 源代码
programming coding develop development developer dev 编程 开发 程序员
repository repo codebase 仓库 代码库 代码仓库
branch 分支
commit 提交
submit 提交 递交
push 推送 推 推到
pull 拉取 拉
clone 克隆
fork copy 复刻 派生 分叉
pull-request pr merge-request mr 合并请求 拉取请求
conflict 冲突
rebase 变基
checkout 检出
stash 暂存
changelog release-notes 更新日志 变更日志
patch hotfix 补丁
refactor restructure 重构
build compile bundle 构建 编译 打包
pipeline ci cicd continuous-integration 流水线 持续集成 管道
coverage 覆盖率
lint linter static-analysis 静态检查
dependency dep 依赖
package library lib module 包 库 模块
plugin extension addon add-on 插件 扩展
framework 框架
component widget 组件 控件
function method func 函数 方法
class 类
object 对象
array list 数组
variable var 变量
env environment 环境
constant 常量
parameter argument param arg option 参数 选项
value 值 数值
key 键
script 脚本
command cmd 命令 指令
shell terminal bash cli command-line 终端 命令行
console 控制台
log logging logs 日志
output stdout result 输出 结果
input 输入
stack stacktrace traceback 堆栈
breakpoint 断点
regex regexp regular-expression pattern glob 正则 通配符
match matching 匹配
keyword 关键词 关键字
algorithm 算法
architecture 架构
api endpoint interface 接口 端点
request api-call xhr 请求
response 响应
header 请求头
callback webhook hook 回调 钩子
protocol 协议
frontend front-end 前端
backend back-end 后端
ui interface gui 界面
ux usability 体验 易用性
accessibility a11y accessible 无障碍 可访问性
i18n internationalization localization l10n 国际化 本地化
app application software program 应用 程序 软件 应用程序
tool utility 工具
skill 技能
system 系统
config configuration setting preference 配置 设置
context 上下文
session 会话
javascript js
typescript ts
python py
golang go
markdown md
yaml yml
postgres postgresql pg psql
mongodb mongo
kubernetes k8s kubectl kube
lark feishu 飞书
dingtalk 钉钉
wechat weixin 微信
google 谷歌
github gh
browser chrome chromium firefox 浏览器
website site webpage web-page web page 网站 网页 站点
web internet online 网上 互联网 在线 联网
tab page 标签页 选项卡 页签
window viewport 窗口 视口
navigate visit go-to browse goto 访问 跳转 导航 前往 浏览 进入
back previous 返回 后退 上一页
next forward 下一页 前进
click tap press 点击 单击 点 双击
press keystroke hotkey shortcut 按下 按键 按 快捷键
keyboard 键盘
enter return 回车
mouse cursor pointer 鼠标 光标
hover mouseover 悬停 悬浮
drag drop 拖拽 拖动 拖放 拖
scroll 滚动
type enter input 输入 键入 打字
fill fill-in populate 填写 填 填充 填入
form 表单
button 按钮
dropdown drop-down combobox select 下拉 下拉框
checkbox 复选框 勾选
menu 菜单
dialog popup pop-up modal alert 对话框 弹窗 弹出
element dom 元素
selector locator 选择器
device 设备
database db sql 数据库
data dataset 数据 数据集
record row entry item 记录 条目
schema 模式 表结构
index 索引
transaction 事务
migration migrate 迁移
cache caching 缓存
expire expiration expiry ttl 过期 失效 有效期
queue 队列
stream streaming 流 流式
storage bucket 存储
disk volume 磁盘 硬盘 卷
memory ram heap 内存 堆
leak 泄漏 泄露
cpu processor 处理器
gpu 显卡
process 进程
concurrent concurrency parallel 并发 并行
performance perf speed slow fast latency 性能 速度 慢 卡顿 耗时
latency delay lag 延迟
profile profiling trace benchmark 性能分析 基准 压测
timeout 超时
limit quota throttle 限制 限流 配额
usage utilization consumption 用量 使用率 占用
load-balancer 负载均衡
server host machine 服务器 主机 机器 服务端
client 客户端
service svc 服务
microservice 微服务
instance vm virtual-machine 实例 虚拟机
cloud 云 云端
cluster 集群
container docker pod 容器
image 镜像
namespace ns 命名空间
replica 副本
scale scaling autoscale 扩容 缩容 伸缩 扩缩容
resource 资源
manifest 清单
apply 应用
infrastructure infra 基础设施
devops ops operations sre 运维
maintenance maintain 维护 保养
production prod 生产 线上
staging 预发
local localhost 本地 本机
remote 远程 远端
network networking 网络
port 端口
proxy 代理
gateway ingress 网关
route routing router 路由
domain dns 域名
firewall 防火墙
traffic 流量
health ping alive connectivity 健康 连通性 心跳
incident outage downtime 事故 宕机
offline 离线
realtime real-time live 实时
ai artificial-intelligence 人工智能
ml machine-learning 机器学习
llm language-model gpt 大模型 语言模型
model 模型
train training finetune fine-tune 训练 微调
prompt 提示词
embedding vector 向量 嵌入
ocr 文字识别
sentiment emotion 情感 情绪
random 随机
duplicate deduplicate dedupe 重复 去重
time clock 时间 几点
date 日期
timezone time-zone 时区
daily day 每天 每日
weekly week 每周 周报
monthly month 每月 月度
quarter quarterly 季度
annual yearly year 年度 每年
number numeric digit 数字
license 许可证
`;
