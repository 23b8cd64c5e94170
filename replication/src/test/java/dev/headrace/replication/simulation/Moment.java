package dev.headrace.replication.simulation;

import java.util.Locale;

/** What a run counts, to show that the rare paths are reached. Faults are also aimed at some of these. */
enum Moment {
    KILL(false),
    KILL_WITHIN_A_DISK_OPERATION(false),
    ORDERLY_STOP(false),
    POWER_LOSS(false),
    POWER_LOSS_ON_ALL(false),
    PAUSE(false),
    STALLED_SYNC(false),
    FAILED_SYNC_OR_WRITE(false),
    FLIPPED_BIT(false),
    FLIPPED_BIT_IN_THE_LAST_SYNC(false),
    ONE_WAY_CUT(false),
    TWO_WAY_CUT(false),
    ISOLATION(false),
    LINK_RESET(false),
    METADATA_DELAY(false),
    MOVE(false),
    DROP_AND_ADD_AGAIN(false),
    JOIN(false),
    REMOVAL(false),
    DRAIN(false),
    LOST_DISK(false),
    FORGETTING_TOO_SOON(false),
    AIMED_FAULT(false),
    MOVE_STARTED(true),
    MOVE_REPLACED(true),
    MOVE_CANCELLED(true),
    MOVE_ENDED(true),
    LEADER_MOVED_AWAY(true),
    HEALING(true),
    NODE_REMOVED(false),
    NODE_REPLACED(false),
    NODE_FORGOTTEN(true),
    LOSS_ACCEPTED(false),
    LEFTOVER_SWEPT(false),
    METADATA_SKIPPED(false),
    CONTROLLER_CHANGE(true),
    COMMAND_COMMITTED_LATE(false),
    COMMAND_COMMITTED_TWICE(false),
    REPLY_LOST(false),
    IN_SYNC_PROPOSAL(true),
    REPLICA_JOINED(true),
    BELOW_MINIMUM(true),
    LEADER_CHANGE(true),
    LEADERLESS(true),
    ELIGIBLE_ELECTED(true),
    ELECTED_BY_COMPARISON(true),
    LAST_MEMBER_ELECTED(true),
    HAND_OVER(true),
    TRUNCATION(true),
    REFILL(true),
    RECORDS_DELETED(true),
    BATCH_ACKNOWLEDGED(false),
    RETRY_RECOGNISED(false),
    LATE_RETRY_RECOGNISED(false),
    RETRY_WITHOUT_AN_OFFSET(false),
    OVERTAKING_REFUSED(false),
    END_NOT_YET_KNOWN(false),
    TOMBSTONE_SEEN_REMOVED(false),
    EVERY_COPY_LOST(false),
    // Only runs with transactions reach the rest.
    REQUEST_REPEATED(false),
    COMMIT_WITH_A_NEW_EPOCH(false),
    COMMIT_IN_THE_OLDER_PROTOCOL(false),
    COMMIT_REFUSED(false),
    PRODUCER_FENCED(false),
    TRANSACTION_TIMED_OUT(false),
    MARKERS_SENT(true),
    MARKER_OVERTAKEN(false),
    BATCH_NOT_VERIFIED(false),
    OFFSET_UNSTABLE(false),
    READER_HELD_BACK(false),
    ABORTED_RECORD_SKIPPED(false),
    ABORTED_RECORD_SEEN_REMOVED(false),
    BOOKS_AUDITED(false);

    final boolean attractsFaults;

    Moment(boolean attractsFaults) {
        this.attractsFaults = attractsFaults;
    }

    String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
