const listOf = (words: string) => words.trim().split(/\s+/);

/** Grammar, which says nothing of the subject. It is neither indexed nor searched for. */
export const STOP_WORDS = new Set(
  listOf(`
a about also am an and any are aren as at be because been being but by can could couldn d did didn do does doesn doing
don during each etc for from had hadn has hasn have haven having he her here hers herself him himself his how i if in
into is isn it its itself just ll m may me might mine must my myself of on or our ours ourselves please re s shall she
should shouldn so some such t than that the their theirs them themselves then there these they this those to too us ve
very was wasn we were weren what when where whether which while who whom whose why will with would wouldn you your yours
yourself`),
);

/** Words that requests on any subject use. A small library cannot tell from its own counts how little they say. */
export const FILLER = listOf(`
able above accurate across actually additional after again against ah all allow along already always among amazing
another anyone anything anyway appreciate appropriate around ask aspect assist assistance available away awesome based
basic before below best better between both bring certain choose come complete comprehensive consider cool correct
could curious current currently dear definitely describe desire detail detailed determine different directly
easy easily effective either else enough ensure entire especially even ever every everything exact exactly example
excellent explain extremely factor few find following further general get give given glad go going good got great
happen happy hello help helpful hey hi highly hope however idea identify important include including information
instead interest interested kind kindly know least less let like likely little look looking lot made main make many
matter maybe mean mention more most much multiple necessary need never nice no nor not now obtain offer often oh ok okay
once one only option other otherwise overall own part particular particularly per perfect perhaps possible possibly
potential prefer preferably pretty proper provide put quick quickly quite rather really regard regarding relate related
relevant require right same say see seem several show simple simply since someone something sometimes soon sort specific
specifically still stuff suitable sure take tell thank thanks thing think though thorough through throughout together
tool totally toward try two type under understand until upon use used useful using usually various via want way well
whatever whole wish within without wonder wondering wow yeah yes yet`);

/** Forms that no stemmer can reach: each line starts with the plain one. */
const IRREGULAR = `
analysis analyses analyze analyse analyzes analyzed analysed analyzing analysing|begin began begun|break broke broken
bring brought|build built|buy bought|catch caught|child children|choose chose chosen|come came|criterion criteria
draw drew drawn|drink drank|drive drove driven|eat ate eaten|fall fell fallen|feed fed|feel felt|fight fought|find found
fly flew flown|foot feet|forget forgot forgotten|freeze froze frozen|get got gotten|give gave given|go went gone goes
grow grew grown|hang hung|hear heard|hide hid hidden|hold held|index indices|keep kept|know knew known|lead led
learn learnt|lose lost|make made|man men|matrix matrices|mean meant|meet met|mouse mice|overwrite overwrote overwritten
cpu cpus|gpu gpus|sku skus|pay paid|person people|rebuild rebuilt|rewrite rewrote rewritten|ride rode ridden|run ran|say said|see saw seen
seek sought|sell sold|send sent|shoot shot|show shown|sing sang sung|sit sat|sleep slept|speak spoke spoken|spend spent
stand stood|steal stole stolen|stick stuck|swim swam|take took taken|teach taught|tell told|think thought
throw threw thrown|understand understood|wake woke|wear wore worn|win won|woman women|write wrote written
color colour colours|behavior behaviour behaviours|center centre centres|catalog catalogue catalogues|license licence
favorite favourite favourites|dialog dialogue dialogues|summary summarize summarise summarizes summarized summarizing`;

export const PLAIN_FORMS = new Map(
  IRREGULAR.trim()
    .split(/[|\n]/)
    .flatMap((line) => line.split(" ").map((form, _, forms) => [form, forms[0] ?? form] as const)),
);
