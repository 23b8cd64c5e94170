package dev.headrace.client;

/** Another member holds the partition. {@link ClaimListener#onChange} tells when it is free. */
public final class AlreadyClaimedException extends ClaimedGroupException {
    static final String CODE = "ALREADY_CLAIMED";
    private static final long serialVersionUID = 1;

    private final String holder;

    /** Takes the broker's explanation and the holder's member id. */
    public AlreadyClaimedException(String message, String holder) {
        super(CODE, message);
        this.holder = holder;
    }

    /** The id of the member that holds it. */
    public String holder() {
        return holder;
    }
}
