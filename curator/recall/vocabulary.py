"""How much a word says, as far as is known before seeing a store. Model-written, for software work.

The long lists stay plain text and are searched in place, since a hook has no time to build tables.
"""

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

# These turn up in talk about anything, so sharing one says little, however rare it is in a small store.
EVERYDAY = """
able abstract accept across action actual actually add additional advice afternoon ago ahead algorithm allow
alphabetical alphabetically alternative answer anybody anymore appear apply approach approximately area
argument arithmetic array article ask assume attribute automatic automatically available average avoid aware
away back bad base basic basically become begin beginner behind benefit best better big binary bit blank
block body boolean bottom bound box bracket break brief bring broke broken bug bullet bunch button calculate
call came capital care careful carry case catch cause change character chat check choice choose class clean
cleanup clear clever click close code combine come comma comment common compare complain complete complex
complexity compute concept concise condition conditional confirm consider constant contain content context
continue convert cool copy correct count couple cover create curious current currently cut data day dear
decide default define definitely describe detail dict dictionary difference different digit direct directly
directory discuss divide double draft drop dumb early easier easily easy edit effect eight element eleven
empty end enough ensure entire entry error especially evening everyone everywhere evil exact exactly example
excellent except exercise exist expect explain explanation explicit expression external extra extract fact
fail failure fall false familiar fancy far fast favorite favourite feature feedback feel field figure file
fill final finally find fine finish first five fix folder follow forget forgot form found four free fresh
friend friendly front full fun function funny gave general generally get give given glad go goes going gone
good got grab grammar great group guess half hand handle happen happy hard hate head hear held help helper
high hint hit hold home honestly hope hour huge idea imagine implement import important improve include
indent indentation info information inherit inheritance initial inline inside instance instruction integer
intend interest interesting internal invert issue item iterable iterate iteration iterator joke keep kept
keyword kind kindly knew know large last late later latest lead learn least leave left less letter level
life like likely line list little live load logic long longer longest look loop lose lost lot loud love low
made magic main make manager manner mark match math matter maximum mean meant meanwhile mention message
method middle mind minimum minute miss mistake mode modify module moment month morning move multiple
multiply name near necessary need nest new next nice night nine nobody normal note notice null number object
obvious odd often old open operation operator opinion opposite option order original outline output overall
overview page paragraph param parameter part partial pass past paste pattern people perfect person phrase
pick piece place plain plan play point possible prefer pretty previous print pro probably problem process
project proper property provide pure purpose put question quick quickly quiet raise ran random range rather
reach read readable ready real reason receive recent recommend recursion recursive refactor refer regular
relevant remain remember remind remove rename repeat rephrase replace report represent require respect rest
result return reverse rewrite rid right rough roughly row rule run said save saw say screen second section
see seem seen send sense sent sentence separate service set setup seven several shape share short shorter
show side similar simple simpler simplify single sit six skip slice slightly small smaller snippet solution
solve somebody soon sorry sort sound source space speak special specific spell split stand standard start
state statement stay step stop story strange string struct stuff stupid subject substring suggest suggestion
sum summarise summarize summary support suppose sure swap switch syntax system tab take taken talk task
teach team technique tell ten term terse text theory thing think third thought three throw tidy time tiny
tip today together told tomorrow tonight took tool top topic total touch trim trouble true try tuple turn
twelve twenty twice two type typical typo ugly understand undo unique unused update urgent use useful user
usual usually value variable various verbose view wait walk want watch way weather week weekend weird
welcome well went whitespace whole wide window wish wonder word work world worry worse wrap write written
wrong wrote year yesterday zero
"""

# Plain English, and programming words with several senses. A word on no list is probably a name.
COMMON = """
absent absolute abuse accent access accident account accurate achieve acknowledge act active activity adapt
adapter address adjust admit adopt adult advance advantage advertise affect afford age agency agenda agent
agree aim air alarm album alert align alive alone alter amount analyse analysis anchor angle animal animate
announce annoy annual anonymous apart api apologise app apple application appointment appreciate appropriate
approve args arrange arrive arrow art artist aside aspect assert assess asset assign assist associate attach
attack attempt attend attention audience audio author auto avatar await awake award awful axis baby backend
background badge bag balance ball band bank banner bar barrier basket batch battery battle beat beautiful bed
behave behaviour believe bell belong bend beside bet beyond bill bind bird birth birthday black blame blind
blog blow blue blur board boat bold bonus book bool boost boot border boring borrow boss bother bottle bounce
boundary brace brain branch brand bread breadcrumb bridge bright broad brother brown browse browser brush
bubble budget buffer build built bulk burn bus business busy buy buyer byte cable calendar callback caller
calm camera campaign cancel candidate canvas cap capable capacity caption capture card career carousel cart
cast cat category cell center central centre certain chain chair challenge chance channel chapter charge chart
cheap checkbox child children chip chunk circle city claim classic clause client climb clock clone closure
cloud club clue coach coffee coin cold collapse colleague collect collision color colour column comfortable
command commercial communicate community compact company compete compile compiler complicate component compose
compress computer concern conclude conference confident conflict confuse connect consequence consist
consistent console const construct constructor consult consume contact contract contrast contribute control
convenient convention conversation cook coordinate core corner cost counter country course court craft crash
crazy credit criteria critical crop cross crowd culture cup cursor curve custom customer cycle daily damage
dance danger dark dash dashboard date dead deal debate debt debug decent decision deck declare decline decode
decorate decorator decrease dedicate deep def defend defer degree delay delegate delete deliberate deliver
demand demo dense deny depart depend depth derive descend design desk desktop despite destination destroy
detect determine develop developer device diagram dialog die diff dig dimension dinner dirty disable disagree
disappear discard discover dismiss dispatch display distance distinct distinguish distribute doctor document
dog dollar domain door dot doubt download dozen drag drain draw drawer dream dress drift drink drive driver
dropdown dry due dummy dump duplicate duration duty dynamic eager earn earth east eat economy edge editor
educate effective efficient effort elegant eliminate embed emit emphasis employ employee enable encounter
encourage enemy energy enforce engage engine engineer english enjoy enter entity enum equal equation equip
equivalent escape essay essential establish estimate evaluate event eventually evidence exam examine exceed
exchange excite exclude excuse execute exit expand expensive experience experiment expert explore export
expose extend extension eye face factor factory fade fair fake family famous fan farm fashion fat father fault
fear fee feed female fence fetch fight film filter finance finger fire firm fish fit flag flash flat flatten
flavour fleet flexible flight flip float floor flow flower flush fly focus fold font food foot footer forbid
force forecast foreign forest forever fork formal format former formula forward fraction fragment frame
framework freeze frequent fruit fuel func fund further future gain gallery game gap garbage garden gas gate
gather gauge generate generic gentle gift girl git glass global goal gold govern grade gradient gradual grand
grant graph gray green greet grey grid ground grow growth guarantee guard guest guide guy habit hair hall
handler hang harm hash header headline health heap heart heat heavy height hero hidden hide hierarchy
highlight hill hire history hole holiday hook horizontal horse hospital host hot hotel house hover html http
human hundred hunt hurry hurt ice icon ideal identical identify identity idiom idle ignore ill illegal
illustrate image immediate immutable impact implicit imply impossible impress income inconsistent incorrect
increase increment independent index indicate individual industry infer infinite influence inject inner input
insert insight inspect inspire install instant insurance int integrate intent interact interface intermediate
international internet interpret interrupt interval interview intro introduce invalid invent invest
investigate invisible invite invoke involve island isolate italic job join journal journey json judge jump
junior junk justify key keyboard kick kid kill king kitchen knowledge lab label lack lake lambda land
landscape lane language laptop largest launch law layer layout lazy leader leaf league lean lecture legal
legend length lesson library lie lifetime lift light limit linear link listen literal local locate lock lookup
loose loss lower lowercase luck lunch machine mail maintain major male man manage mandatory manual map margin
markdown market mask master material matrix meal measure mechanism media median medium meet member memory
mental menu mess meta metre mile million minimal minor mirror misleading mix mobile mockup model moderate
modern monday money monitor monthly moon mother motion mount mountain mouse movie music mutable mutate mutex
mutual narrow nation native natural nature navigate neat negative neighbour net network neutral node noise
none north notebook notify noun novel numeric obey oblige observe obtain occasion occur ocean offer office
official offline offset oil omit online opportunity optimal optional orange ordinary organise origin outcome
outer outside overflow overhead overlap overload override overwrite owe owner pack package pad pain paint pair
pane panel panic paper parallel parent parenthesis park parse parser participant particular partner party
passage passenger patch path patient pause pay peak peer pen pending percent percentage perform period
permanent permit persist personal perspective phase phone photo physical picker picture pie pile pin pink pipe
pixel placeholder planet plant plate platform player pleasant plenty plot plug plural plus pocket poem pointer
police policy polish polite poll pool poor pop popular populate popup portal portion position positive post
poster potential pound power practical practice precise predict prefix premium prepare presence preserve press
pressure pretend prevent preview price primary prime primitive principle prior priority private prize
procedure proceed produce product professional profile profit program programme progress promise promote
prompt proof proposal propose protect protocol prototype prove provider pseudocode public publish pull pump
purchase purple push puzzle python qualify quality quantity quarter query queue quit quiz quote race radio
radius rail rain rank rapid rare rate ratio raw react reader realise reality rebuild recall receipt recipe
recipient recognise record recover rectangle red redesign redo reduce redundant reference refine reflect
refresh refuse regard regex region register regression reject relate relationship relative relax reliable
reload rely remark remote render rent reorder repair reply request rerun rescue research reserve reset resize
resolution resolve resource respond response responsible responsive restart restaurant restrict restructure
resume retain retire retrieve reuse reveal revenue review revise reward reword rich ring rise risk river road
robot robust rock role roof room root rotate round route routine rubbish runner runtime rush sad safe safety
sale salt sample satisfy scale scan scenario scene scheme school science scope score scratch screenshot script
scroll sea search season seat secondary secure seed seek segment select selector self sell semicolon senior
sensible sensitive sequence serial series serious serve server session settle severe shade shadow shake
shallow sharp sheet shelf shell shift shoot shop shortcut shorten shot shout shrink shuffle shut sibling sick
sidebar sight sign signal signature significant silent silly silver sink situation size skeleton sketch skill
skin sky sleep slide slider slip slot slow smart smell smooth snap snow social soft software sold solid song
sophisticated south span spare spawn specify speech speed spend spent spin spinner sport spot spread spring
sql square squeeze stable stack staff stamp star static station statistic status stdout steady steal stick
sticky stiff stock stone store storm straight strategy stream street strength stress stretch strict strike
strip strong structure stuck student studio study style subclass submit subsequent subset substitute subtitle
subtle subtract succeed success sudden suffer sufficient suffix suit summer sun sunday super supply suppress
surface surprise surround survey survive suspect suspend sweep sweet symbol symptom table tablet tag tail tall
tap target taste tea teacher tear technical technology temperature template tend tension terminal ternary
terrible territory thousand thread threat threshold thumb thursday tick ticket tie tier tight tile timeline
timer tired title toggle tone toolbar tooltip tough tour toward tower town toy trace track trade traditional
traffic trail train transfer transform transition translate transparent transport trap trash travel traverse
treat tree trend trial triangle trick trigger trip trivial truck truncate trust truth tuesday tune tutorial
tweak twin ultimate unable uncle unclear undefined underline unexpected unfortunately uniform union unit
universal university unknown unlike unlock unnecessary unusual upper uppercase upset usage utility vague valid
valley van var variant variation vary vector vehicle vendor venue verb verify version versus vertical victim
video viewer village violate virtual visible vision visit visitor visual voice volume vote wake wall wallet
warm warn wash waste water wave weak wear web website wednesday weekly weight west wheel white widget width
wife wild win wind wing winter wipe wire wise wizard woman wood worker workflow worth wrapper yard yellow
yield young zone zoom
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
