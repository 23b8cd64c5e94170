package dev.headrace.cluster;

/**
 * A change to the metadata that has been decided, and takes effect once committed.
 *
 * <p>Every node applies it, now and at each replay, perhaps in a later release, and must get the same result. So ids
 * and other choices travel in the command, and {@link #applyTo} consults nothing but the image. It checks again
 * whatever another command could have changed in the meantime, and reports a refusal in its reply. A command whose
 * outcome is unknown may be submitted again.
 *
 * @param <R> what the submitter learns
 */
public interface Command<R> {
    /** The next image, which is the same object if nothing changed, and the reply. */
    record Applied<R>(ClusterImage image, R reply) {}

    Applied<R> applyTo(ClusterImage image);

    /** The reply for a submitter that sent the command more than once, so that an earlier copy may have done the work. */
    default R replyToRepeat(R reply, ClusterImage image) {
        return reply;
    }

    /** The deed as the audit log is to tell it, for a command that chooses part of what it does as it is applied. */
    default Deed asDone(Deed deed, ClusterImage after) {
        return deed;
    }

    /** Whether clients may turn to any node next and expect it to know. The reply then waits for all the live ones. */
    default boolean isAdministrative() {
        return false;
    }
}
