def _logged(reply):
    with open("requests.log", "a") as log:
        log.write("asked\n")
    return reply


def answer(prompt):
    return _logged("a bell")


def judge(prompt):
    return _logged("correct")
