package telegram

import (
	"encoding/json"
	"net/http"
	"regexp"
	"unicode/utf8"
)

// Command is one line of the bot's menu.
type Command struct {
	Name        string `json:"command"`
	Description string `json:"description"`
}

var commandName = regexp.MustCompile(`^[a-z0-9_]{1,32}$`)

func (s *Server) setCommands(r *http.Request) *refusal {
	var commands []Command
	if err := json.Unmarshal([]byte(r.FormValue("commands")), &commands); err != nil {
		return badRequest("can't parse commands JSON object")
	}
	if len(commands) > 100 {
		return badRequest("BOT_COMMANDS_TOO_MUCH")
	}
	for _, c := range commands {
		if !commandName.MatchString(c.Name) {
			return badRequest("BOT_COMMAND_INVALID")
		}
		if n := utf8.RuneCountInString(c.Description); n < 1 || n > 256 {
			return badRequest("BOT_COMMAND_DESCRIPTION_INVALID")
		}
	}
	s.change(func() { s.commands[r.FormValue("language_code")] = commands })
	return nil
}

// Commands waits for the menu of a language. The default menu's is "".
func (s *Server) Commands(language string) (menu []Command) {
	s.t.Helper()
	if !s.wait(waitTimeout, nil, func() bool {
		menu = s.commands[language]
		return menu != nil
	}) {
		s.t.Fatalf("the bot set no commands for the language %q", language)
	}
	return menu
}
