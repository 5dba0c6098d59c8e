/** Words of everyday life and of other trades, in the format of `SOFTWARE`. */
export const EVERYDAY = `
buy purchase shop shopping order 购买 买 购物 采购
sell sale 销售 出售 卖
product item goods merchandise 产品 商品
store shop retailer merchant 商店 店铺 商家
ecommerce e-commerce online-shopping 电商
order 订单 下单
cart basket 购物车
price cost pricing fee fare 价格 费用 成本 价钱 多少钱
cheap affordable inexpensive budget 便宜 实惠
discount coupon deal promo voucher bargain promotion 折扣 优惠 优惠券 促销
pay payment checkout 支付 付款
refund 退款
invoice bill billing receipt 发票 账单 收据
expense spending 支出 开销 报销
budget 预算
revenue income earnings 收入 营收
profit margin 利润
salary wage payroll compensation 工资 薪资 薪酬
tax vat 税 税务
finance financial money 金融 财务 理财
accounting bookkeeping ledger 会计 记账
bank banking 银行
loan mortgage lending borrow 贷款 房贷
credit 信用
balance 余额
insurance 保险
invest investment investor investing 投资
stock share equity ticker 股票 股价 股市
fund etf 基金
portfolio holding 持仓 投资组合
trade trading 交易
market 市场 行情
currency forex exchange-rate 货币 汇率 外汇
crypto cryptocurrency 加密货币
blockchain 区块链
wallet 钱包
economy economic economics 经济
risk 风险
company business enterprise firm corporation corporate 公司 企业 商业 业务
startup 创业
industry sector 行业 产业
competitor competition competitive rival 竞品 竞争
strategy strategic 战略 策略
customer client consumer 客户 顾客 消费者
support helpdesk 客服
lead prospect 线索
supplier vendor 供应商
inventory stock warehouse 库存
shipping delivery shipment logistics courier 物流 快递 配送 发货
parcel package 包裹
marketing promotion campaign 营销 推广
ad advertising advertisement advert 广告
brand branding 品牌
survey poll questionnaire 问卷 调查 投票
review rating 评价 评分 点评
job career employment vacancy position occupation 工作 职位 职业 岗位
hire hiring recruit recruitment recruiter 招聘
resume cv curriculum-vitae 简历
interview 面试 采访
leave time-off 请假
attendance 考勤 打卡
law legal legislation statute 法律 法规
lawyer attorney 律师
regulation compliance regulatory 合规 监管
contract agreement 合同 协议
patent 专利
government federal 政府
politics political 政治
election vote voting 选举
charity nonprofit non-profit ngo charitable 慈善 公益
donate donation 捐赠
news headline 新闻 资讯 头条
article post essay 文章
blog 博客
write writing compose author 写作
copywriting 文案
rewrite rephrase paraphrase reword polish 润色 改写
proofread grammar spelling 校对 语法 拼写
story tale narrative fiction storytelling 故事
book novel ebook literature 书 书籍 图书 小说
poem poetry 诗 诗歌
paper publication literature 论文 文献
research study investigate 研究 调研
academic scholarly scientific scholar 学术
science scientific 科学
citation cite reference bibliography 引用 参考文献
experiment trial 实验 试验
math mathematics maths mathematical 数学
physics 物理
chemistry chemical 化学
biology biological 生物
gene genetic genome dna 基因
learn study learning 学习
teach tutor teacher instructor coach 教学 老师 辅导 教师
education educational 教育
course class lesson tutorial curriculum 课程 教程
school university college 学校 大学
student pupil learner 学生
exam quiz test 考试 测验
homework assignment 作业
practice exercise drill 练习
beginner novice introductory 入门 初学者
language 语言
word vocabulary term 单词 词汇
dictionary definition meaning define 词典 定义
english 英语 英文
chinese mandarin 中文 汉语
travel trip journey vacation holiday tour tourism getaway 旅行 旅游 出行 度假
itinerary 行程
flight airline airfare plane fly 航班 机票 飞机
hotel accommodation lodging stay 酒店 住宿 宾馆
book booking reserve reservation 预订 预约 预定
ticket 票 门票
attraction sightseeing landmark sight 景点
train railway rail 火车 高铁
subway metro underground 地铁
transport transportation transit commute 交通 运输
car vehicle automobile auto automotive 汽车 车辆 车
fuel petrol gasoline gas diesel 燃油 加油
parking 停车
bike bicycle cycling 自行车 骑行
map 地图
route direction navigation 路线 导航
location place position 位置 地点
nearby near nearest closest local 附近
distance far 距离
coordinate latitude longitude gps 坐标 经纬度
city town urban 城市
region area district 地区 区域
country nation 国家
global world worldwide international 全球 国际 世界
weather forecast 天气 气象
temperature 温度 气温
climate 气候
pollution pollutant 污染
earthquake seismic quake 地震
energy power electricity 能源 电力
environment environmental sustainability 环保
agriculture farm farming crop 农业
plant garden gardening 植物 园艺
animal wildlife 动物
pet 宠物
dog puppy pup 狗
cat kitten 猫
space astronomy cosmos universe 太空 天文 宇宙
house home apartment flat property housing real-estate 房子 房产 住房 公寓
rent rental lease 租 租赁 租房
furniture 家具
food meal dish cuisine 食物 美食 餐
recipe cook cooking 食谱 菜谱 烹饪
restaurant dining eatery dine 餐厅 饭店
drink beverage 饮料
diet nutrition nutritional dietary 饮食 营养
calorie 热量 卡路里
health healthy wellness wellbeing 健康
medical medicine clinical healthcare 医疗 医学
doctor physician 医生
hospital clinic 医院
patient 患者 病人
drug medication medicine pharmaceutical 药 药物
disease illness sick condition 疾病
symptom 症状
therapy treatment 治疗
fitness workout exercise gym 健身 锻炼 运动
sleep 睡眠
stress anxiety 压力 焦虑
relax unwind destress calm 放松
meditation mindfulness 冥想
habit routine 习惯
sport athletic 体育
game gaming play 游戏
match game tournament competition contest 比赛
score 比分 分数 得分
player athlete 球员 玩家
puzzle riddle 谜题
movie film cinema 电影
tv television series show 电视 电视剧
music song track tune 音乐 歌曲 歌
artist singer musician band 歌手 艺术家
playlist 歌单 播放列表
play playback 播放
podcast 播客
art artwork painting 艺术 绘画
museum gallery exhibition 博物馆 展览
joke funny humor humorous 笑话 幽默
fun entertainment entertaining 娱乐
hobby pastime interest 爱好
favorite preferred 最喜欢 收藏
like love enjoy prefer 喜欢 偏好
popular trending viral 热门 流行
fashion clothing clothes outfit apparel wear 服装 衣服 时尚 穿搭
beauty cosmetics makeup skincare 美妆 化妆品 护肤
gift present 礼物
party celebration celebrate 聚会 庆祝
wedding marriage marry 婚礼 结婚
birthday 生日
family relative 家庭 家人
child kid 孩子 儿童
mother mom mum 母亲 妈妈
father dad 父亲 爸爸
grandmother grandma
grandfather grandpa
spouse husband wife partner 配偶
friend buddy pal 朋友
community 社区
social-media social 社交
religion faith religious spiritual 宗教
history historical 历史
culture cultural 文化
horoscope astrology zodiac 星座
personality 性格
idea brainstorm inspiration 想法 创意 灵感 头脑风暴
quality 质量
custom customize personalize tailored 自定义 定制 个性化
reason cause 原因
problem trouble difficulty challenge 困难 难题
finish complete done 完成
increase raise grow growth 增长 提高
decrease reduce lower 减少 降低
`;
