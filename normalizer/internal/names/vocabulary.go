package names

import "strings"

// All of this is folded: lower case, with no accents.

const (
	women     = "women"
	reserves  = "reserves"
	youth     = "youth"
	simulated = "sim"
)

// sideWords name a side wherever they stand, and soccerEndings as a name's last word.
var (
	sideWords = meanings(map[string]string{
		women:     "women womens woman wom ladies lfc wfc femenino femenina femeni feminino feminina feminine feminines femminile feminin femenil frauen damen dames vrouwen kvinner",
		reserves:  "reserves reserve res ii amateure castilla jong promesas",
		"third":   "iii",
		youth:     "youth academy juniorer junioren jugend juvenil primavera",
		simulated: "srl esports esoccer cyber virtual simulated",
	})
	soccerEndings = meanings(map[string]string{women: "w f fem", reserves: "b 2 am amat"})
	agePrefixes   = words("u under sub")
	womensLeagues = words("wsl nwsl wnba wta wncaab ncaaw cwbb wbbl aflw nrlw pwhl lpga wpl damallsvenskan toppserien ligaf wleague")
)

// placeholders make up what providers write for a side that is not known yet.
var placeholders = words("tbd tba tbc to be decided determined announced confirmed unknown qualifier bye home away team player")

// fillers say nothing.
var fillers = words("the de del la el di da do of and und y e fur von club ev")

// articles are part of a town's name.
var articles = words("las los le les san santa saint bad")

// forms are soccer clubs' legal forms, under one spelling each.
var forms = meanings(map[string]string{
	"fc": "fc cf fk fussballclub futbol football fussball calcio", "afc": "afc", "sc": "sc sportclub", "ac": "ac", "as": "as", "ss": "ss", "ssc": "ssc",
	"us": "us", "sv": "sv sportverein", "tsv": "tsv", "tsg": "tsg", "tus": "tus", "fsv": "fsv", "ssv": "ssv", "msv": "msv", "bsc": "bsc",
	"bv": "bv bvb", "sg": "sg sportgemeinschaft", "fv": "fv fussballverein", "vfb": "vfb", "vfl": "vfl", "vfr": "vfr", "spvgg": "spvgg spielvereinigung sportvereinigung",
	"dsc": "dsc", "bsv": "bsv ballsportverein", "mtv": "mtv mannerturnverein", "kfc": "kfc", "ksv": "ksv", "cd": "cd", "ud": "ud", "sd": "sd", "ad": "ad", "ca": "ca", "ce": "ce", "ue": "ue", "rc": "rc",
	"rcd": "rcd", "sad": "sad", "balompie": "balompie", "if": "if", "bk": "bk", "sk": "sk", "ik": "ik", "nk": "nk", "kif": "kif", "ff": "ff", "aif": "aif", "il": "il",
})

// spellings has the usual form of words that are often written otherwise.
var spellings = meanings(map[string]string{
	"united": "utd", "saint": "st sankt", "manchester": "man", "wednesday": "weds", "nottingham": "nottm notts",
	"athletic": "ath", "atletico": "atl", "rovers": "rvs", "wanderers": "wand wdrs", "albion": "alb",
	"munchen": "munich", "koln": "cologne", "nurnberg": "nuremberg", "hannover": "hanover", "braunschweig": "brunswick",
	"sevilla": "seville", "milan": "milano", "napoli": "naples", "roma": "rome", "lisboa": "lisbon", "praha": "prague",
	"wien": "vienna", "kyiv": "kiev", "newyork": "ny", "sportfreunde": "sf", "lokomotive": "lok", "zaragoza": "saragossa",
})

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
		"a m=am, a t=at, liga f=ligaf, w league=wleague", ", ") {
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
	christian legends masters veterans xi select allstars futsal beach`)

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
