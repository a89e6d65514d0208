"""Tells whether a Chinese sentence, in either script, says how the agent is to work from now on."""

import re
from typing import Literal

LETTER = r"[\u3400-\u9fff]"
ABOUT_WORK = (
    r"提交|推送|分支|合[併并]|部署|[發发][布佈版]|上[線线]|[倉仓][庫库]|專案|项目|版本|[測测][試试]|依[賴赖]|套件|安[裝装]"
    r"|[資资]料[庫库]|[數数][據据][庫库]|[遷迁]移|[腳脚]本|指令|命令|配置|[設设]定|[環环]境|[金密][鑰钥]|日[誌志]|[備备]份|重[啟启]"
    r"|[檔档]|文件|目[錄录]|路[徑径]|程式|代[碼码]|[註注][解釋释]|命名|[變变][數数量]|函[式數数]|型[別别]|[類类]型|[縮缩][排進进]"
    r"|格式|[風风]格|[寫写]法|重[構构]|回[覆复答]|解[釋释]|[總总][結结]|[結结][論论]|表情|道歉|[中英]文|[問问]我|我看|叫我"
)
ABOUT_THE_PRODUCT = (
    r"用[戶户]|使用者|客[戶户]|按[鈕钮]|[頁页]面|[彈弹]窗|表[單单]"
    r"|[訂订][單单]|金[額额]|[價价]格|[欄栏]位|字段|重[試试]|[會会][員员]"
)

_OPENERS = (
    r"^(?:好的?|[對对]了|另外|[還还]有|而且|但是?|不[對对]|拜[託托]"
    r"|麻[煩烦]|[請请]|你|注意|千[萬万]|[，, ：:])+"
)
_CLAUSE_BREAK = r"[，,；;：:]"

# After a verb, as in 登入以後, the same word only means "after". So it must open a clause.
FROM_NOW_ON = (
    r"(?:[從从](?:現在|现在|今天?|此)(?:開始|开始|起|[以往][後后])"
    r"|[以今往日][後后]|之[後后](?=都|一律)|下[次回])"
)
_DONT = r"(?:不要|[別别](?![人的名])|不准|不[許许]|不得|不用|不必|不需要|勿)"
_DIRECTIVE = (
    rf"{_DONT}|[請请]|一律|[統统]一|都(?![會会是沒没])|要|就是指|就[照按]|必[須须]|[務务]必"
    r"|[記记]得|先|只[用能准]|改用|直接|可以|用(?![戶户到])"
)
_QUESTION = (
    r"[嗎吗呢]\W*$|[為为]什[麼么]|怎[麼么]|如何|是不是|要不要|能不能|可不可以|是否|[該该]不[該该]|好不好|哪"
)
_PASSING = (
    r"[這这本]次|[暫暂][時时]|今天(?![起開开])|目前先|先[這这][樣样]"
    r"|第 ?\d+ ?行|[這这][個个](?:函|方法|[頁页]面|任[務务]|[對对][話话])"
)
_NOT_THE_USERS = r"(?:他|她|[們们]|主管|老[闆板]|同事|客[戶户]|文[件檔档]|[經经]理)[說说寫写]"
_UNSURE = r"可能|也[許许]|或[許许]|大概|[說说]不定|再[說说看談谈]|打算|考[慮虑]|用得[到上]"
_A_FAULT = r"[報报出][錯错]|失[敗败效]|太慢|很慢|卡住|崩[潰溃]"
# A clause that asks for one piece of work.
_A_TASK = (
    r"(?:^|[，,])先?(?:[幫帮]我|[現现]在就|看看|[改查看修找]一下"
    r"|把.*(?:改掉|改成|改一下)|[寫写加做]一?[個个份])"
)
# These also open one-off orders and remarks, so the sentence must be about a way of working.
_OPENINGS = (
    r"(?:[記记]住|牢[記记])(?:[，,：: ]|我[們们用的是喜不]|[這这][個个](?:專案|项目)|要|不要)",
    r"我(?:[個个]人)?(?:比[較较]|更|一向|通常|一直)?(?:喜[歡欢]|[習习][慣惯]|偏好)(?!.*(?:第.[個个種种]"
    r"|[這这那][個个種种版]|方案|了))",
    r"我(?:不喜[歡欢]|[討讨][厭厌])你",
    r"(?:我|都)?(?:跟你|和你)?(?:已[經经])?[說说講讲][過过].{0,6}[，,：:].*(?:用|要|[別别]|不)",
    rf"(?:永[遠远]|[絕绝][對对]|任何(?:[時时]候|情[況况]下?))都?(?:{_DONT}|不能|不可|要|用)",
    r"(?:禁止|[嚴严]禁)(?:在|使用|用|直接|把|提交|推送|修改)",
    rf"{_DONT}再(?![試试等跑想找查管改])(?!.*(?:[這这那][個个]|吧)).{{3,}}",
    rf"{_DONT}(?:每次|老是|[總总]是|一直)",
    r"(?:所有|每次|每[當当]|凡是|每[個个]).*(?:都要|都得|都先|必[須须]|[記记]得|一律|[請请]|[務务]必)",
    r".{0,16}(?:一律|[統统]一(?:使?用|[採采]用))",
    r"(?!.*[這这那][個个些]).*[^，,](?:不用|不需要|不必|[無无]需)(?:再|每次都?)?(?:[問问]我|跟我[確确][認认])",
    r"我[們们].{0,8}(?:[約约]定|[規规][範范定]|[慣惯]例)(?:是|[：:])",
    r"(?:我[們们]|[這这][個个](?:專案|项目|[倉仓][庫库])).{0,6}(?:都是?用|都要)(?!.*了)",
    r"(?:[預预][設设]|默[認认])(?:都|[請请])?用(?![戶户的])",
    r"叫我.{1,8}(?:就好|就行|吧)",
)


def lasts(sentence: str) -> Literal["yes", "if about work", "no"]:
    """Tells from its form alone whether the sentence is meant to last."""
    if re.search(f"{_QUESTION}|{_PASSING}|{_NOT_THE_USERS}|{_UNSURE}|{_A_TASK}", sentence):
        return "no"
    clauses = [re.sub(_OPENERS, "", clause) for clause in re.split(_CLAUSE_BREAK, sentence)]
    for number, clause in enumerate(clauses):
        if marker := re.match(rf"(?:我[們们]|我希望你?|[記记]得)?{FROM_NOW_ON}(?!的)", clause):
            rest = "，".join([clause[marker.end() :], *clauses[number + 1 :]])
            is_forecast = re.match(r".{0,8}(?<![開开機机])[會会]", rest)
            return "yes" if re.search(_DIRECTIVE, rest) and not is_forecast else "no"
    sentence = re.sub(_OPENERS, "", sentence)
    is_general = not re.search(_A_FAULT, sentence) and any(re.match(each, sentence) for each in _OPENINGS)
    return "if about work" if is_general else "no"
