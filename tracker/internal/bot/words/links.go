package words

// Tracking and untracking.
var (
	AskLink     = Phrase{"Send me the link to track, or /cancel.", "Пришлите ссылку, которую нужно отслеживать, или /cancel."}
	Unsupported = Phrase{"I cannot track that link.", "Такую ссылку я отслеживать не умею."}
	Supported   = Phrase{
		"I can track:\n• a GitHub repository, such as <code>https://github.com/golang/go</code>\n• a Stack Overflow question, such as <code>https://stackoverflow.com/questions/231767</code>",
		"Я умею отслеживать:\n• репозиторий GitHub, например <code>https://github.com/golang/go</code>\n• вопрос на Stack Overflow, например <code>https://stackoverflow.com/questions/231767</code>",
	}
	SupportedMarkets = Phrase{"• an Oddspine market, by its address on the board", "• рынок Oddspine, по его адресу на табло"}
	AlreadyTracked   = Phrase{"This link is already being tracked", "Ссылка уже отслеживается"}
	TopicChanged     = Phrase{"Its updates will come to this topic from now on.", "Теперь обновления по ней будут приходить в эту тему."}
	AskTags          = Phrase{
		"Any tags for %s? Separate them with spaces or commas, as in <code>work hobby</code>, or /skip.",
		"Добавить теги для %s? Перечислите их через пробел или запятую, например <code>работа хобби</code>, или /skip.",
	}
	AskFilters   = Phrase{"Anything to mute? Send filters, or /skip to get every update.", "Что-нибудь скрывать? Пришлите фильтры или /skip, чтобы получать все обновления."}
	MuteAuthor   = Phrase{"<code>user:NAME</code> mutes an author (write a space in a name as _)", "<code>user:ИМЯ</code> скрывает автора (вместо пробела в имени пишите _)"}
	MuteType     = Phrase{"<code>type:%s</code> mutes one kind of update (the kinds are %s)", "<code>type:%s</code> скрывает один вид обновлений (виды: %s)"}
	Tracking     = Phrase{"Now tracking %s", "Теперь отслеживается %s"}
	FromNowOn    = Phrase{"I will tell you about whatever is new from now on.", "Сообщу обо всём новом, что там появится."}
	Unfinished   = Phrase{"We have not finished adding a link; /cancel drops it.", "Мы ещё не закончили добавлять ссылку; /cancel отменит добавление."}
	Abandoned    = Phrase{"I have not added %s, as we did not finish.", "Ссылка %s не добавлена: мы не закончили."}
	TooManyLinks = Phrase{"This chat tracks as many links as it may. Make room with /untrack.", "В этом чате уже максимум ссылок. Освободите место командой /untrack."}
	AskUntrack   = Phrase{"Which link should I stop tracking? Send its number or the link, or /cancel.", "Какую ссылку больше не отслеживать? Пришлите её номер или саму ссылку, либо /cancel."}
	Untracked    = Phrase{"No longer tracking %s", "Больше не отслеживается %s"}
	NotTracked   = Phrase{"That link is not in your /list.", "Такой ссылки нет в вашем списке: /list."}
)

// Lists.
var (
	EmptyList   = Phrase{"You are not tracking any links yet. Add one with /track.", "Список отслеживаемых ссылок пуст. Добавьте первую командой /track."}
	YourLinks   = Phrase{"<b>Your links: %s</b>", "<b>Ваши ссылки: %s</b>"}
	TaggedLinks = Phrase{"<b>Links tagged %s: %s</b>", "<b>Ссылки с тегом %s: %s</b>"}
	TagsLine    = Phrase{"Tags: %s", "Теги: %s"}
	FiltersLine = Phrase{"Muted: %s", "Скрыто: %s"}
)

// Tags and filters.
var (
	NoTags    = Phrase{"You have no tags yet.", "У вас пока нет тегов."}
	YourTags  = Phrase{"<b>Your tags, and how many links have each</b>", "<b>Ваши теги и число ссылок с каждым</b>"}
	TagsUsage = Phrase{
		"<code>/list TAG</code> — the links with a tag\n<code>/tags add LINK TAG…</code> — tag a link\n<code>/tags remove LINK TAG…</code> — untag a link\n<code>/tags remove TAG</code> — remove a tag everywhere\n<code>/tags rename OLD NEW</code> — rename a tag",
		"<code>/list ТЕГ</code> — ссылки с тегом\n<code>/tags add ССЫЛКА ТЕГ…</code> — добавить теги ссылке\n<code>/tags remove ССЫЛКА ТЕГ…</code> — снять теги со ссылки\n<code>/tags remove ТЕГ</code> — удалить тег везде\n<code>/tags rename СТАРЫЙ НОВЫЙ</code> — переименовать тег",
	}
	NoSuchTag    = Phrase{"None of your links has the tag “%s”. See /tags.", "Ни у одной вашей ссылки нет тега «%s». Список тегов: /tags."}
	NotOnLink    = Phrase{"That link has no tag “%s”.", "У этой ссылки нет тега «%s»."}
	TagRemoved   = Phrase{"Removed the tag “%s” from all your links.", "Тег «%s» снят со всех ваших ссылок."}
	TagRenamed   = Phrase{"Renamed the tag “%s” to “%s”.", "Тег «%s» переименован в «%s»."}
	BadTag       = Phrase{"“%s” cannot be a tag. A tag is one word of at most %s characters, and not a link.", "«%s» не подходит. Тег — это одно слово длиной до %s символов и не ссылка."}
	TooManyTags  = Phrase{"A link can have at most %s tags.", "У ссылки может быть не больше %s тегов."}
	BadFilter    = Phrase{"“%s” is not a filter that I know.", "«%s» не похоже на фильтр."}
	TooManyMutes = Phrase{"A link can have at most %s filters.", "У ссылки может быть не больше %s фильтров."}
	FiltersUsage = Phrase{
		"<code>/filters LINK FILTER…</code> — replace a link's filters\n<code>/filters LINK none</code> — mute nothing",
		"<code>/filters ССЫЛКА ФИЛЬТР…</code> — заменить фильтры ссылки\n<code>/filters ССЫЛКА нет</code> — ничего не скрывать",
	}
)
