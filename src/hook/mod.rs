//! One call from payload to reply: deadline, judging, masking and the log.
