package dev.headrace.client;

/** The group will not have this member: for one, its slot is taken, or its topics are not the group's. */
public final class JoinRefusedException extends ClaimedGroupException {
    private static final long serialVersionUID = 1;

    /** Takes the error's name and the broker's explanation. */
    public JoinRefusedException(String code, String message) {
        super(code, message);
    }
}
