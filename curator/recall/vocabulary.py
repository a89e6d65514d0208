"""Word lists that cutting text into terms depends on. Model-written, for software work."""

# Indexed, but searched for only when a query has nothing else.
FUNCTION_WORDS = """
a about above after again all almost along already also although always am among an and another any anyone
anything anyway are aren around as at be because been before being below between both but by can cannot cant
could couldn d did didn do does doesn doesnt doing don done dont down during e each eg either else etc even
ever every everything few for from g had has hasn have haven having he hello her here hey hi him his hmm how
however i ie if im in instead into is isn isnt it its itself ive just let lets ll m many may maybe me might
more most much must my myself neither never no nor not nothing now of off oh ok okay on once one only onto
or other others otherwise our ours out over own per perhaps please pls quite rather re really s same shall
she should shouldn since so some someone something sometimes somewhere still such t than thank thanks that
thats the their them then there these they this those though through thus to too under unless until up upon
us ve very via vs was wasn we were what whatever whats when whenever where whether which while who whose why
will with within without won wont would wouldn yeah yes yet you your yours
"""

# Two words that are also written as one.
COMPOUNDS = """
roll back, roll out, time zone, time out, log in, log out, sign in, sign up, pull request, merge request,
rate limit, dead letter, screen reader, front end, back end, web hook, lock file, health check, type check,
check out, zip code, data base, host name, end point, change log, back up, hot fix, work tree, name space,
web socket, two factor, on call, back fill, run book, style sheet, post mortem, dead lock
"""

# Chinese characters that mostly do the work of function words.
FUNCTION_CHARACTERS = (
    "的了是在我你他她它們们這这那個个嗎吗呢吧啊和與与或也都就把被請请幫帮什麼么怎為为不有要會会一下到可以好"
)
