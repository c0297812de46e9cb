package transport

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/oddspine/oddspine/tracker/internal/api"
	"github.com/oddspine/oddspine/tracker/internal/api/botapi"
)

type httpSender struct{ client botapi.Client }

func (s httpSender) Send(ctx context.Context, update botapi.LinkUpdate) error {
	reply, err := s.client.PostUpdate(ctx, update)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode == http.StatusOK {
		return nil
	}
	var refusal botapi.APIErrorResponse
	_ = json.NewDecoder(reply.Body).Decode(&refusal) // A proxy's page leaves it empty.
	err = fmt.Errorf("the bot answered %d %.300q", reply.StatusCode, refusal.Description)
	// Only the bot's own verdict on this update is final. A wrong token or URL
	// gets mended, and the update must still be there then.
	if refusal.Code == botapi.CodeBadRequest || refusal.Code == botapi.CodeTooLarge {
		return fmt.Errorf("%w: %w", ErrRejected, err)
	}
	return err
}

// Routes returns POST /updates, to be served behind api.Guard.
func Routes(inbox Inbox, logger *slog.Logger) *http.ServeMux {
	return botapi.NewMux(receiver{inbox, logger}, api.BadParameter)
}

type receiver struct {
	inbox  Inbox
	logger *slog.Logger
}

func (h receiver) PostUpdate(w http.ResponseWriter, r *http.Request) {
	update, ok := api.Decode[botapi.LinkUpdate](w, r)
	if !ok {
		return
	}
	if err := check(update); err != nil {
		api.Error(w, http.StatusBadRequest, botapi.CodeBadRequest, err.Error())
		return
	}
	if err := h.inbox.Accept(r.Context(), update); err != nil {
		h.logger.Error("the inbox did not take an update", "link", update.ID, "error", err)
		api.Error(w, http.StatusServiceUnavailable, botapi.CodeInternal, "the update could not be stored: send it again")
	}
}
