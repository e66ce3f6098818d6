// The limits that end a step, in the order in which a step meets them.

// Performing the action

/** For an action that sets no `timeout`. It is also the least that a page is given to settle. */
export const STEP_TIMEOUT_MS = 5000;
/** A document may come from a development server that compiles it first. */
export const NAVIGATION_TIMEOUT_MS = 30_000;
/** A list that loads as it scrolls makes a request for every screenful. */
export const SCROLL_UNTIL_TIMEOUT_MS = 60_000;
/** Twins that a transition leaves behind are gone by then. */
export const AMBIGUITY_TIMEOUT_MS = 1000;
/** How much longer than at its recording an exact target is waited for, before a near one is used. */
export const HEALING_DELAY_MS = 500;
/** Images are read only once an element has had its usual time to appear. */
export const IMAGE_DELAY_MS = STEP_TIMEOUT_MS;
/** A reading of images that is under way when time is up may go on for this long. */
export const READING_OVERTIME_MS = 20_000;
/** Input that the browser has taken may still be on its way to the page. */
export const INPUT_DELIVERY_MS = 250;

// What a page has asked for, and may never get

/** A navigation may never start, as with a `mailto:` link. */
export const NAVIGATION_START_MS = 300;
/** A window may never come, as when it is blocked. */
export const POPUP_START_MS = 1000;
/** A page that hangs, or shows a dialog, does not answer when we leave it, and keeps our scripts until it is loaded again. */
export const LEAVING_PATIENCE_MS = 2000;
/** What a window sends as it goes may come after the news that it has gone, and no event says that it was the last. */
export const LAST_REQUESTS_MS = 250;
/** A download may never begin, as when its request fails. */
export const DOWNLOAD_START_MS = 3000;
/** A cross-site frame may never show its first document. */
export const FRAME_START_MS = 2000;
/** An app's new window is held before its first document has begun to load. */
export const FIRST_DOCUMENT_MS = 5000;
/** An app may close one window before it opens the next. */
export const NEXT_WINDOW_MS = 5000;

// Settling

/** Long enough for a framework to draw, and for an effect of that to start its request. */
export const QUIET_MS = 50;
/** A page that keeps making new requests is getting somewhere, and gets this many times its timeout. */
export const BUSY_FACTOR = 3;
/** A read that has had no answer for this long is taken for a long poll. */
export const LONG_POLL_MS = 3000;
/** A body that the page never reads never finishes. One of known length is over when nothing has come for this long. */
export const UNREAD_BODY_MS = 150;
/** How long a page that keeps setting timers is given to answer one key, by moving the focus or a slider. */
export const KEY_EFFECT_MS = 1500;
/** A slider or spin button that is further from its value than this many keys would take minutes to set. */
export const MOST_RANGE_KEYS = 2000;
/** A timeout up to this delay is waited for, since it may be a debounce. */
export const SHORT_TIMEOUT_MS = 1000;
/** An interval up to this delay is waited for, since it may be a progress bar, or a clock that has yet to tick. */
export const SHORT_INTERVAL_MS = 1000;
/** A message to a server over a socket may have no answer. */
export const SOCKET_ANSWER_MS = 2000;
/** An answer may come in several messages, one shortly after the other. */
export const FOLLOWING_MESSAGE_MS = 300;
/** An answer that is still coming in after this long is taken for a feed. */
export const LONGEST_STREAM_MS = 10_000;
/** A message to a worker may have no answer. */
export const WORKER_ANSWER_MS = 3000;
/** What a timer takes away sooner than this was not there to be read. */
export const SHORTEST_MESSAGE_MS = 250;
/** Drawings on a canvas that are further apart than this are not one motion. A clock draws once a second. */
export const LONGEST_PAUSE_IN_DRAWING_MS = 1500;
/** A page that looks different each time for this long is taken as it is. */
export const RESTLESS_MS = 2000;
/** What repeats for longer than this, with no input in between, is taken to go on for ever. */
export const ENDLESS_AFTER_MS = 1200;
/** A poll may wait this long for its answer before it sets its next timer, and still be the same poll. */
export const LONGEST_POLL_GAP_MS = 5000;
/** Changes to an element that are further apart than this are not one motion, so they do not count as endless. */
export const LONGEST_PAUSE_IN_MOTION_MS = 250;
/** A progress bar or countdown that takes longer than this is not waited for. */
export const LONGEST_ANIMATION_MS = 3000;
/** The last step waits this long for the timers that actions have set. An offer to undo commonly lasts five seconds. */
export const LATE_TIMERS_MS = 6000;
/** A frame that is off screen, or in a hidden window, is given no animation frames. */
export const ANIMATION_FRAME_TIMEOUT_MS = 100;
/** A frame that is stuck, as an advertisement's may be, is left out after this long. */
export const STUCK_FRAME_MS = 2000;

// Beside a test that drives the page

/** A mock that has not answered by then is waiting for its test, which is about to go on. */
export const HELD_REQUEST_MS = 300;
/** A button that came with a request may go with it, as "Cancel" does. The test's press waits no longer than this for the answer. */
export const OUTRUN_REQUEST_MS = 200;
/** Where nothing follows that a wait could spoil, a mock that is merely slow gets this long. */
export const SLOW_MOCK_MS = 2000;
/** A timer this long is a debounce or the time between the keys of a shortcut, which the test's next input has to beat. */
export const SHORTEST_DEBOUNCE_MS = 100;
/** A message that the test is about to press gets this long to slide in. What moves after that counts down to its end. */
export const MESSAGE_ENTRANCE_MS = 400;
/** A page that is between two documents, or shows a dialog, answers nothing. The test may be about to end that. */
export const SILENT_PAGE_MS = 2000;
/** The test's own timeout does not count our waiting. This ends it where no other limit has, for a page that hangs. */
export const LONGEST_LOOK_MS = 120_000;

// Replaying

/** A replay waits as long as the recording did, up to this, so that a page which has changed does not hold it up. */
export const LONGEST_REPLAY_WAIT_MS = 30_000;
/** A slower machine waits longer, in proportion. One stalled capture must not stretch that without end. */
export const LARGEST_SLOWDOWN = 20;
/** Skipping a wait takes a call and a frame, so a shorter one is over as soon by itself. */
export const SHORTEST_SKIP_MS = 20;
/** A step that is still busy after this long goes on in real time. */
export const LONGEST_HURRY_MS = 5000;
/** Skipped timers put the page's clock ahead of its servers'. This is well within the leeway that tokens are given. */
export const LONGEST_CLOCK_LEAD_MS = 10_000;
/** A write that follows another call this closely may not have waited for its answer. */
export const RACING_CALLS_MS = 50;
/** The call that a write waits for may be a long poll, which only that write would end. */
export const LONGEST_WRITE_HOLD_MS = 500;
/** A parser that pauses for longer is waiting for a page that its server streams, whose observers have to go on. */
export const LONGEST_PARSER_PAUSE_MS = 2000;

// Causes

/** Each try of old styles costs a frame. So many find three changes among a few hundred. */
export const MOST_STYLE_TRIALS = 48;
/** The search for causes holds up a replay that has a finding already. It gets this long in a step, and in a take. */
export const STYLE_SEARCH_MS = 10_000;
export const STYLE_SEARCH_A_TAKE_MS = 40_000;
/** While a timed message shows, which the next action may need. */
export const HURRIED_STYLE_SEARCH_MS = 1000;
/** A take notes where each rule is, for the day that it is deleted. A slow source map must not hold a step for long. */
export const PLACING_RULES_MS = 1000;

// Capturing

/** So much of a document's text is evidence: a table of 5,000 rows and ten columns. Reading more would slow each step. */
export const MOST_DOCUMENT_LINES = 50_000;
export const MOST_DOCUMENT_CHARACTERS = 2_000_000;
/** A checkpoint scrolls and waits for each tile of its frame, which takes about a fifth of a second. */
export const MOST_CHECKPOINT_TILES = 80;
export const MOST_CHECKPOINT_PANES = 8;
/** In widths of the viewport. A frame has only so many pixels, and a page's length matters more. */
export const WIDEST_CHECKPOINT_SCREENS = 4;
/** A busy machine may need seconds to draw a frame. A page that draws none must not hold the step for ever. */
export const CAPTURE_TIMEOUT_MS = 10_000;
/** A hidden window of an app never answers its first call for a frame. */
export const HIDDEN_CAPTURE_TIMEOUT_MS = 2500;

// Causes

/** The map of a large app's bundle has tens of megabytes. */
export const LARGEST_SOURCE_BYTES = 64 * 1024 * 1024;
/** A development server may make a map only when it is asked for it. */
export const SOURCE_TIMEOUT_MS = 5000;
/** For all the maps of a run's stacks. The verdict is known by then, and waits for them. */
export const ALL_SOURCES_MS = 15_000;

/** Each point of a drag's path takes a frame. */
export const MOST_PATH_POINTS = 5000;
/** No page asks for a longer press. */
export const LONGEST_HOLD_MS = 60_000;
