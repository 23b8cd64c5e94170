package dev.headrace.client;

/** The group waits for members and grants nothing yet. {@link ClaimListener#onChange} tells when it opens. */
public final class GroupNotOpenException extends ClaimedGroupException {
    static final String CODE = "GROUP_NOT_OPEN";
    private static final long serialVersionUID = 1;

    /** Takes the broker's explanation. */
    public GroupNotOpenException(String message) {
        super(CODE, message);
    }
}
