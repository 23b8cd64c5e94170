package dev.headrace.coordinator.transaction;

/** A producer id in one of its epochs. */
public record Producer(long id, short epoch) {
    public static final Producer NONE = new Producer(-1, (short) -1);

    /** No client is given this epoch, so that there is always one left to fence it with. */
    private static final short RESERVED_EPOCH = Short.MAX_VALUE;

    static Producer fresh(long id) {
        return new Producer(id, (short) 0);
    }

    boolean isUsable() {
        return epoch < RESERVED_EPOCH;
    }

    boolean hasUsableSuccessor() {
        return epoch < RESERVED_EPOCH - 1;
    }

    Producer retired() {
        return new Producer(id, RESERVED_EPOCH);
    }

    Producer bumped() {
        return new Producer(id, (short) (epoch + 1));
    }
}
