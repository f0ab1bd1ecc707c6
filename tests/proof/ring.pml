/*
 * A Spin model of one thread's rings: ring.c and nesting.c in liblttctf write, and ring-reader.c,
 * drain.c and undo.c in tools/sessiond read. Inlines have the names of the functions that they
 * stand for, and each access to shared memory is a step of its own.
 *
 * A run picks a mode, whether memory is short, and one disruption, which may strike between any two
 * steps. It then checks that each record that is stored is whole, later than the one before, and
 * not also counted; that each completed event is stored or counted, and no more than were begun;
 * that the writer gets its room back; and that no wait lacks its wake-up, for sleeps here never end.
 *
 * Weak memory ordering is not covered. Spin is sequentially consistent, so the model shows that the
 * program order is right, and not that the barriers listed in layout.h enforce it: it would pass
 * with every one of them removed. Nor does it cover the compiler's reordering around a signal, a
 * torn 64-bit access, or the order in which pread() copies. Also left out are the doorbell, which
 * only hastens the reader, damage, changes of owner, a third level of nesting, and slices of more
 * than one packet.
 *
 * FAULT plants one of the faults named below, which the search must then find.
 */
#ifndef EVENTS
#define EVENTS 4
#endif
#ifndef FAULT
#define FAULT 0
#endif

#define PUBLISH_BEFORE_FILLING 1
#define NO_LOOK_AFTER_COPYING 2
#define RELEASE_BEFORE_STORING 3
#define HANDLER_SHARES_RING 4
#define ROOM_OFF_BY_ONE 5
#define NO_LOOK_BEFORE_NAP 6
#define SEEK_NOT_RESUMED 7
#define DISCARD_NOT_COUNTED 8
#define NO_ROLL_BACK 9
#define NO_RELEASE_ON_RESUMING 10

/* In cells. A sync record or a mark takes one, and an event one or two. */
#define SUB 5
#define SIZE (2 * SUB)
#define OVERSIZED SUB
#define LEVELS 2

#define start_of(position) ((position) - (position) % SUB)
#define bit_of(serial) (1 << (serial))

mtype = { DISCARD, WAIT, OVERWRITE };
mtype = { HANDLER_RETURNS, HANDLER_JUMPS, WRITER_KILLED, DAEMON_KILLED };
mtype = { SYNC, SHORT, LONG, TAIL, PAD, WRAP };

typedef Cell {
	mtype kind;
	byte value; /* an event's serial number, or a sync record's position */
	byte events;
	byte discarded
};

/* How far a ring is accounted for: its checkpoint. */
typedef Progress {
	byte position;
	byte events;
	byte discarded;
	byte passed_over
};

typedef Stream {
	short stored; /* a set of serial numbers */
	byte count;
	byte lost;
	byte overwritten
};

typedef Ring {
	Cell data[SIZE];
	byte committed;
	byte events;
	byte discarded;
	byte consumed;
	bool has_released; /* `releases` differs from what the writer last read */
	bool waiting;
	bool is_asleep;
	Progress checkpoint;

	/* Private to the writer. */
	byte cursor;
	byte origin;
	byte limit;
	byte seeking;
	bool needs_sync;
	bool writing
};

mtype mode;
mtype disruption;
byte backed; /* how much of a ring can get memory */
Ring rings[LEVELS];
Stream streams[LEVELS];

bool in_handler;
bool has_jumped;
bool writer_has_ended;
bool daemon_is_dead;

bool undo_is_open;
Progress undo_checkpoint;
Stream undo_stream;
hidden Progress no_progress;
hidden Stream no_stream;

/* What really happened, for the assertions alone. */
byte begun;
byte interruptions;
byte completed;
short written;
short dropped;

#define R rings[level]

/* ---- The writer ---- */

#define position_of_cursor (R.origin + R.cursor)
#define has_room (mode == OVERWRITE || \
		  position_of_cursor + SUB - R.consumed <= SIZE + (FAULT == ROOM_OFF_BY_ONE -> SUB : 0))

inline put(offset, new_kind, new_value, new_events, new_discarded)
{
	d_step {
		assert(offset < backed);
		R.data[offset].kind = new_kind;
		R.data[offset].value = new_value;
		R.data[offset].events = new_events;
		R.data[offset].discarded = new_discarded
	}
}

inline lttctf_ring_advance(end)
{
	R.cursor = end;
	R.committed = position_of_cursor
}

inline seek()
{
	R.origin = R.seeking - R.seeking % SIZE;
	lttctf_ring_advance(R.seeking % SIZE);
	R.seeking = 0
}

inline discard()
{
	R.needs_sync = true;
	d_step {
		R.discarded = R.discarded + (FAULT != DISCARD_NOT_COUNTED);
		dropped = dropped | bit_of(serial);
		size = 0
	}
}

/* The writer gives up only on a daemon that is dead. */
inline wait_for_room()
{
	do
	:: has_room -> break
	:: !has_room && daemon_is_dead -> discard(); break
	:: else ->
		R.has_released = false;
		R.waiting = true;
		if
		:: FAULT == NO_LOOK_BEFORE_NAP -> R.is_asleep = true
		:: FAULT != NO_LOOK_BEFORE_NAP && !has_room -> R.is_asleep = !R.has_released
		:: else
		fi;
		!R.is_asleep || daemon_is_dead;
		atomic { R.is_asleep = false; R.waiting = false }
	od
}

inline close_sub_buffer()
{
	if
	:: (start_of(R.cursor) + SUB) % SIZE < backed ->
		put(R.cursor, PAD, 0, 0, 0);
		R.seeking = start_of(position_of_cursor) + SUB
	:: else ->
		put(R.cursor, WRAP, 0, 0, 0);
		R.seeking = R.origin + SIZE
	fi;
	seek()
}

inline write_sync()
{
	put(R.cursor, SYNC, position_of_cursor, R.events, R.discarded);
	lttctf_ring_advance(R.cursor + 1);
	R.needs_sync = false
}

/* Sets `size` to 0 if the event is dropped. */
inline lttctf_ring_make_room()
{
	R.limit = 0;
	if
	:: R.seeking && FAULT != SEEK_NOT_RESUMED -> seek()
	:: else
	fi;
	if
	:: size == OVERSIZED -> discard()
	:: size != OVERSIZED && R.cursor % SUB && R.cursor % SUB + R.needs_sync + size + 1 > SUB ->
		close_sub_buffer()
	:: else
	fi;
	if
	:: size && R.cursor % SUB == 0 && !has_room ->
		if
		:: mode == WAIT -> wait_for_room()
		:: else -> discard()
		fi
	:: else
	fi;
	if
	:: size && (R.cursor % SUB == 0 || R.needs_sync) -> write_sync()
	:: else
	fi;
	R.limit = (size -> start_of(R.cursor) + SUB - 1 : 0)
}

inline fill_and_commit()
{
	record = R.cursor;
#if FAULT == PUBLISH_BEFORE_FILLING
	lttctf_ring_advance(record + size);
#endif
	put(record, (size == 1 -> SHORT : LONG), serial, 0, 0);
	if
	:: size == 2 -> put(record + 1, TAIL, serial, 0, 0)
	:: else
	fi;
	R.events++;
	lttctf_ring_advance(record + size)
}

/* The thread always writes at one depth, and so knows a mark in `writing` as abandoned. */
inline emit()
{
	atomic {
		serial = (in_handler -> EVENTS + 1 : begun - interruptions + 1);
		begun++;
		interruptions = interruptions + in_handler;
		if
		:: size = 2
		:: serial <= 2 -> size = 1
		:: serial == 2 -> size = OVERSIZED
		fi;
		level = in_handler && FAULT != HANDLER_SHARES_RING;
		R.writing = true
	};
	if
	:: R.cursor + size > R.limit -> lttctf_ring_make_room()
	:: else
	fi;
	if
	:: size -> fill_and_commit()
	:: else
	fi;
	d_step {
		R.writing = false;
		completed++;
		written = written | (size -> bit_of(serial) : 0);
		serial = 0; size = 0; record = 0
	}
}

proctype thread() provided (!in_handler)
{
	byte level, serial, size, record;

	do
	:: begun - interruptions < EVENTS && !writer_has_ended ->
		{ emit() } unless { has_jumped || writer_has_ended };
		atomic { has_jumped = false; serial = 0; size = 0; record = 0 }
	:: else -> break
	od;
	writer_has_ended = true
}

/* Between two writes, a handler's event is like any other of the thread. */
proctype handler()
{
	byte level, serial, size, record;

end:	atomic { rings[0].writing -> in_handler = true; rings[0].is_asleep = false };
	emit();
	d_step { has_jumped = disruption == HANDLER_JUMPS; in_handler = false }
}

/* ---- The reader ---- */

#define D done[level]
#define S streams[level]
#define oldest_intact \
	(mode == OVERWRITE && R.committed >= SIZE -> start_of(R.committed) + SUB - SIZE : 0)
#define has_news (R.committed > D.position)

inline copy_progress(to, from)
{
	to.position = from.position;
	to.events = from.events;
	to.discarded = from.discarded;
	to.passed_over = from.passed_over
}

inline copy_stream(to, from)
{
	to.stored = from.stored;
	to.count = from.count;
	to.lost = from.lost;
	to.overwritten = from.overwritten
}

inline account_for_passed_over(total)
{
	S.overwritten = S.overwritten + (D.passed_over && total > D.events -> total - D.events : 0);
	D.events = total;
	D.passed_over = false
}

inline account_for_discarded(total)
{
	S.lost = S.lost + (total > D.discarded -> total - D.discarded : 0);
	D.discarded = (total > D.discarded -> total : D.discarded)
}

inline store_event()
{
	assert(bit_of(slice[at].value) > S.stored); /* once, and in order */
	S.stored = S.stored | bit_of(slice[at].value);
	S.count++;
	D.events++
}

#define is_sync(at) (slice[at].kind == SYNC && slice[at].value == position + at)

inline store_records()
{
	D.passed_over = D.passed_over || position > D.position;
	D.position = position + length;
	at = 0;
	if
	:: position % SUB == 0 && !is_sync(0) ->
		assert(D.passed_over); /* a part of the ring that the writer left out */
		at = length
	:: else
	fi;
	do
	:: at >= length -> break
	:: else ->
		if
		:: is_sync(at) ->
			account_for_passed_over(slice[at].events);
			account_for_discarded(slice[at].discarded);
			at++
		:: slice[at].kind == SHORT -> store_event(); at++
		:: slice[at].kind == LONG ->
			assert(at + 1 < length && slice[at + 1].kind == TAIL &&
			       slice[at + 1].value == slice[at].value);
			store_event();
			at = at + 2
		:: slice[at].kind == PAD -> at = length
		:: slice[at].kind == WRAP ->
			D.position = position - position % SIZE + SIZE;
			at = length
		:: else -> assert(false) /* it would be reported as damage */
		fi
	od;
	skip
}

/* States that differ only in what is no longer needed are then one. */
inline forget_slice()
{
	for (at : 0 .. SUB - 1) {
		slice[at].kind = 0; slice[at].value = 0; slice[at].events = 0; slice[at].discarded = 0
	};
	at = 0; position = 0; length = 0
}

/* The writer sees nothing of an undoable step, so that is atomic but for these. */
inline may_die()
{
	if
	:: disruption == DAEMON_KILLED -> disruption = 0; daemon_is_dead = true
	:: skip
	fi
}

inline checkpoint_begin()
{
	copy_progress(undo_checkpoint, R.checkpoint);
	copy_stream(undo_stream, S);
	undo_is_open = true
}

inline undo_end()
{
	undo_is_open = false;
	copy_progress(undo_checkpoint, no_progress);
	copy_stream(undo_stream, no_stream)
}

inline checkpoint_commit()
{
	may_die();
	copy_progress(R.checkpoint, D);
	may_die();
	undo_end();
	may_die()
}

inline ring_reader_release(up_to)
{
	if
	:: mode == DISCARD -> R.consumed = up_to
	:: mode == WAIT ->
		atomic { R.consumed = up_to; may_die() };
		atomic { R.has_released = true; may_die() };
		R.is_asleep = R.is_asleep && !R.waiting
	:: else /* no writer looks */
	fi
}

inline copy_slice()
{
	do
	:: d_step {
		at < length;
		slice[at].kind = R.data[position % SIZE + at].kind;
		slice[at].value = R.data[position % SIZE + at].value;
		slice[at].events = R.data[position % SIZE + at].events;
		slice[at].discarded = R.data[position % SIZE + at].discarded;
		at++
	}
	:: else -> break
	od
}

inline drain_store_slice()
{
#if FAULT == RELEASE_BEFORE_STORING
	ring_reader_release(position + length);
#endif
	atomic {
		checkpoint_begin();
		d_step { store_records(); forget_slice() };
		checkpoint_commit()
	};
	ring_reader_release(D.position)
}

/* A round over full sub-buffers only is one of these that ends sooner. */
inline drain_run()
{
	end = R.committed;
	do
	:: atomic {
			position = (oldest_intact > D.position -> oldest_intact : D.position);
			if
			:: position >= end -> position = 0; end = 0; break
			:: else
			fi;
			length = (start_of(position) + SUB < end -> start_of(position) + SUB : end) -
				 position
		};
		copy_slice();
		if
		:: oldest_intact > position && FAULT != NO_LOOK_AFTER_COPYING ->
			d_step { forget_slice() }
		:: else -> drain_store_slice()
		fi
	od
}

inline drain_count_losses(is_last)
{
	atomic {
		checkpoint_begin();
		if
		:: is_last ->
			D.passed_over = D.passed_over || has_news;
			account_for_passed_over(R.events)
		:: else
		fi;
		account_for_discarded(R.discarded);
		checkpoint_commit()
	}
}

inline take_over()
{
	d_step {
		if
		:: undo_is_open && FAULT != NO_ROLL_BACK ->
			copy_progress(R.checkpoint, undo_checkpoint);
			copy_stream(S, undo_stream)
		:: else
		fi;
		undo_end();
		forget_slice();
		end = 0;
		level = 0;
		copy_progress(D, R.checkpoint)
	};
#if FAULT != NO_RELEASE_ON_RESUMING
	ring_reader_release(D.position);
#endif
	daemon_is_dead = false
}

#define both(member) (streams[0].member + streams[1].member)
#define accounted (both(count) + both(lost) + both(overwritten))

inline check_accounts()
{
	assert(completed <= accounted && accounted <= begun);
	assert((streams[0].stored & streams[1].stored) == 0 && (both(stored) & dropped) == 0);
	assert(mode == OVERWRITE || ((both(stored) & written) == written && !both(overwritten)));
	assert(mode == OVERWRITE || rings[0].consumed == rings[0].committed)
}

/* The handler's ring gets one event and so never fills. It is read at the end. */
proctype daemon()
{
	Progress done[LEVELS];
	Cell slice[SUB];
	byte level, position, end, length, at;

	do
	:: {
		do
		:: has_news -> drain_run()
		:: R.discarded > D.discarded -> drain_count_losses(false)
		:: writer_has_ended -> break
		od;
		for (level : 0 .. LEVELS - 1) {
			drain_run();
			drain_count_losses(true)
		};
		atomic { check_accounts() };
		goto finished
	} unless { daemon_is_dead };
		take_over()
	od;
finished:
	skip
}

init
{
	atomic {
		if :: mode = DISCARD :: mode = WAIT :: mode = OVERWRITE fi;
		if :: backed = SIZE :: backed = SUB fi;
		if
		:: disruption = HANDLER_RETURNS
		:: disruption = HANDLER_JUMPS
		:: disruption = WRITER_KILLED
		:: disruption = DAEMON_KILLED
		fi;
#ifdef MODE
		mode = MODE;
#endif
#ifdef DISRUPTION
		disruption = DISRUPTION;
#endif
		run thread();
		run daemon()
	};
	if
	:: disruption == WRITER_KILLED -> writer_has_ended = true
	:: disruption == HANDLER_RETURNS || disruption == HANDLER_JUMPS -> run handler()
	:: else
	fi
}
