package dev.headrace.coordinator.consumer;

/**
 * A server-assigned group's own state.
 *
 * @param group rises with every change that calls for a new assignment
 * @param assignment the group epoch that the targets were computed for
 * @param fingerprint of all that the targets depend on besides the members; see {@link Survey}
 * @param emptySinceMs when the last member left
 * @param ended the memberships were ended from outside, and nobody has joined since
 */
record Epochs(int group, int assignment, long fingerprint, long emptySinceMs, boolean ended) {
    /** A member epoch of 0 means "joining", so a member that joins before any assignment needs a higher one. */
    static final int FIRST = 1;

    static Epochs at(int epoch, long nowMs) {
        return new Epochs(epoch, epoch, 0, nowMs, false);
    }

    boolean needsAssignment() {
        return assignment < group;
    }

    Epochs next() {
        return new Epochs(group + 1, assignment, fingerprint, emptySinceMs, false);
    }

    Epochs assignedAt(int epoch, long newFingerprint) {
        return new Epochs(Math.max(group, epoch), epoch, newFingerprint, emptySinceMs, ended);
    }

    /** With nobody to assign to, there is nothing to wait for. */
    Epochs emptied(long nowMs, boolean fromOutside) {
        return new Epochs(group + 1, group + 1, 0, nowMs, fromOutside);
    }
}
