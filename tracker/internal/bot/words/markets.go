package words

import "strings"

// marketTerms has the Russian for the terms in which a market's source gives reasons and results.
var marketTerms = map[string]string{
	"closed, with no result yet": "закрыт, результата пока нет",
	"the prices have expired":    "коэффициенты устарели",
	"no selection is active":     "нет активных исходов",

	"provider":     "решение поставщика",
	"absent":       "поставщик убрал рынок",
	"gap":          "пропущены сообщения",
	"stale":        "данные запаздывают",
	"disconnected": "нет связи с поставщиком",
	"restart":      "перезапуск сервиса",
	"mismatch":     "данные расходятся",
	"invalid":      "некорректные данные",
	"operator":     "решение оператора",

	"won":    "выигрыш",
	"placed": "призовое место",
	"void":   "возврат",
	"lost":   "проигрыш",
}

func (l Language) marketTerm(term string) string {
	if russian, known := marketTerms[term]; known && l == Russian {
		return russian
	}
	return term
}

// Reasons translates why a market is suspended: one phrase, or terms with commas between.
func (l Language) Reasons(text string) string {
	reasons := strings.Split(l.marketTerm(text), ", ")
	for i, reason := range reasons {
		reasons[i] = l.marketTerm(reason)
	}
	return strings.Join(reasons, ", ")
}

// Results translates a list such as "Hull: won; Leeds: lost", and leaves the names as they are.
func (l Language) Results(text string) string {
	results := strings.Split(text, "; ")
	for i, result := range results {
		if colon := strings.LastIndex(result, ": "); colon >= 0 {
			results[i] = result[:colon] + ": " + l.marketTerm(result[colon+len(": "):])
		}
	}
	return strings.Join(results, "; ")
}
