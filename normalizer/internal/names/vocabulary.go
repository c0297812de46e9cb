package names

import (
	"regexp"
	"strings"
)

// All of this is folded: lower case, with no accents.

const (
	women     = "women"
	reserves  = "reserves"
	youth     = "youth"
	simulated = "sim"
)

// sideWords name a side wherever they stand, teamEndings as the last word of any team's name, and
// soccerEndings as that of a soccer club's. leagueWords do so only in a league's name.
var (
	sideWords = meanings(map[string]string{
		women:     "women womens woman wom ladies lfc wfc femenino femenina femeni feminino feminina feminine feminines femminile feminin femenil frauen damen dames vrouwen kvinner kvinder naiset kobiety kobiet zeny kadin female",
		reserves:  "reserves reserve res ii amateure castilla jong promesas reserva reservas akatemia talang tff nxt",
		"third":   "iii",
		youth:     "youth academy juniorer junioren jugend juvenil primavera juniores",
		"sevens":  "sevens 7s svns",
		"3x3":     "3x3",
		simulated: "srl esports esoccer cyber virtual simulated",
	})
	teamEndings   = meanings(map[string]string{women: "w f fem", reserves: "b 2", "third": "3"})
	soccerEndings = meanings(map[string]string{women: "dam", reserves: "am amat"})
	agePrefixes   = words("u under sub")
	leagueWords   = meanings(map[string]string{
		women: `wsl nwsl wnba wta wncaab ncaaw ncaawb wbb cwbb wbbl aflw nrlw pwhl lpga wpl uwcl wnbl wcpl sdhl swpl ligaf wleague
damallsvenskan elitettan toppserien kvindeliga kvindeligaen kansallinen nadeshiko arkema`,
		reserves: "aspirantes revelacao proyeccion",
		youth:    "junior juniors copinha",
		"beach":  "beachgame",
		"futsal": "futsal",
	})
)

// placeholders make up what providers write for a side that is not known yet.
var placeholders = words("tbd tba tbc to be decided determined announced confirmed unknown qualifier bye home away team player " +
	"teams goals runs points winner winners loser losers runner up group match game seed qf sf semi quarter final semifinal quarterfinal")

// slot matches a place in a draw, such as 1A, W74 or QF1.
var slot = regexp.MustCompile(`^(?:[1-4]?[a-l]|(?:w|l|qf|sf)\d{1,3})$`)

// fillers say nothing.
var fillers = words("the de del la el di da do of and und y e fur von club ev")

// basketballForms are what a basketball club has for a legal form.
var basketballForms = words("fc bc kk bk cb basket baloncesto")

// articles are part of a town's name.
var articles = words("las los le les san santa saint bad")

// forms are soccer clubs' legal forms, under one spelling each.
var forms = meanings(map[string]string{
	"fc": "fc cf fk fussballclub futbol football fussball calcio", "afc": "afc", "sc": "sc sportclub", "ac": "ac", "as": "as", "ss": "ss", "ssc": "ssc",
	"us": "us", "sv": "sv sportverein", "tsv": "tsv", "tsg": "tsg", "tus": "tus", "fsv": "fsv", "ssv": "ssv", "msv": "msv", "bsc": "bsc",
	"bv": "bv bvb", "sg": "sg sportgemeinschaft", "fv": "fv fussballverein", "vfb": "vfb", "vfl": "vfl", "vfr": "vfr", "spvgg": "spvgg spielvereinigung sportvereinigung",
	"dsc": "dsc", "bsv": "bsv ballsportverein", "mtv": "mtv mannerturnverein", "kfc": "kfc", "ksv": "ksv", "cd": "cd", "ud": "ud", "sd": "sd", "ad": "ad", "ca": "ca", "ce": "ce", "ue": "ue", "rc": "rc",
	"rcd": "rcd", "sad": "sad", "balompie": "balompie", "if": "if", "bk": "bk", "sk": "sk", "ik": "ik", "nk": "nk", "kif": "kif", "ff": "ff", "aif": "aif", "il": "il",
	"ifk": "ifk", "ec": "ec", "se": "se", "cr": "cr", "fr": "fr", "krc": "krc", "kaa": "kaa", "kv": "kv", "rsc": "rsc", "jk": "jk", "pfc": "pfc", "hnk": "hnk",
})

// spellings has the usual form of words that are often written otherwise.
var spellings = meanings(map[string]string{
	"united": "utd", "saint": "st sankt", "manchester": "man", "wednesday": "weds", "nottingham": "nottm notts",
	"athletic": "ath", "atletico": "atl", "rovers": "rvs", "wanderers": "wand wdrs", "albion": "alb",
	"munchen": "munich", "koln": "cologne", "nurnberg": "nuremberg", "hannover": "hanover", "braunschweig": "brunswick",
	"sevilla": "seville", "milan": "milano", "napoli": "naples", "roma": "rome", "lisboa": "lisbon", "praha": "prague",
	"wien": "vienna", "kyiv": "kiev", "newyork": "ny", "sportfreunde": "sf", "lokomotive": "lok", "zaragoza": "saragossa",
	"county": "co", "juniors": "jrs", "mount": "mt", "goteborg": "gothenburg", "bengaluru": "bangalore", "moscow": "moskva",
})

// givenNames has one form for those of a player's first name. Each keeps its initial.
var givenNames = meanings(map[string]string{
	"alex": "alexander aleksandr alexandr aleksander alexandre", "andy": "andrew", "ben": "benjamin", "cam": "cameron", "chris": "christopher",
	"dan": "daniel danny", "dave": "david", "greg": "gregory", "jeff": "jeffrey", "joe": "joseph", "jon": "jonathan", "josh": "joshua",
	"matt": "matthew", "mike": "michael", "nick": "nicholas", "phil": "philip phillip", "rob": "robert", "sam": "samuel",
	"stan": "stanislas", "steve": "steven stephen", "tim": "timothy", "tom": "thomas tommy", "zach": "zachary",
})

// clanWords are all that the name of an esports team may leave out. Any other word may be another of its rosters.
var clanWords = words("team gaming clan esport gg")

// clippings stand for any word that they start.
var clippings = words("sheff wed brom bor dep din dyn int inter ein eint wolv")

type phrase struct {
	rest  []string
	short string
}

// phrases are filed under their first word, longest first.
var phrases = func() map[string][]phrase {
	byFirst := map[string][]phrase{}
	for _, rule := range strings.Split("association football club=afc, football club=fc, fussball club=fc, futbol club=fc, "+
		"club de futbol=fc, real club deportivo=rcd, real cd=rcd, club atletico=ca, unio esportiva=ue, asociacion deportiva=ad, club deportivo=cd, union deportiva=ud, sociedad deportiva=sd, "+
		"agrupacion deportiva=ad, sport club=sc, soccer club=sc, sport verein=sv, turn und sportverein=tsv, turn und sportgemeinschaft=tsg, turn und spielvereinigung=tus, spiel und sportverein=ssv, fussball und sportverein=fsv, "+
		"verein fur bewegungsspiele=vfb, verein fur leibesubungen=vfl, los angeles=losangeles, new york=newyork, "+
		"a m=am, a t=at, liga f=ligaf, w league=wleague, we league=wleague, wk league=wleague, "+
		"beach soccer=beachgame, beach volleyball=beachgame, beach handball=beachgame, beach pro=beachgame", ", ") {
		long, short, _ := strings.Cut(rule, "=")
		parts := strings.Fields(long)
		byFirst[parts[0]] = append(byFirst[parts[0]], phrase{parts[1:], short})
	}
	return byFirst
}()

// common words are in many clubs' names, and are often left out.
var common = words(`united city town county rovers rangers wanderers athletic albion hotspur argyle alexandra orient
	real atletico sporting racing deportivo union olympique stade borussia eintracht fortuna dynamo dinamo saint team`)

// distinguishing words make another team of a name that has them.
var distinguishing = words(`state tech am north south east west northern southern eastern western central new old upper lower
	w f c borough universidad university juniors junior jr sr olympic
	atlantic pacific gulf coastal middle southeastern southwestern northeastern northwestern international baptist wesleyan at oh ohio fl
	christian legends masters veterans xi select allstars futsal beach port uc unc college valley mhc mhk kr kingston klubi beleza
	qualify series half 1st 2nd set sets games map maps period quarter innings et pen pens penalties shootout`)

// crowded places have several teams in one sport, so that the place alone names none.
// They are written without spaces.
var crowded = words(`london manchester sheffield bristol nottingham oxford cambridge liverpool wimbledon dundee edinburgh glasgow belfast
	dublin madrid barcelona sevilla valencia bilbao munchen berlin hamburg koln frankfurt stuttgart leipzig milan roma
	torino genova verona paris lisboa porto istanbul ankara athens moscow kyiv praha wien budapest belgrade zagreb sofia
	bucharest stockholm zurich buenosaires saopaulo santiago montevideo sydney melbourne losangeles newyork chicago`)

func words(text string) map[string]bool {
	all := map[string]bool{}
	for _, w := range strings.Fields(text) {
		all[w] = true
	}
	return all
}

func meanings(byMeaning map[string]string) map[string]string {
	byWord := map[string]string{}
	for meaning, text := range byMeaning {
		for _, w := range strings.Fields(text) {
			byWord[w] = meaning
		}
	}
	return byWord
}
