import pytest

from mcts_cpu.check.final_answer import grade_final_answer

PROBLEM = "Mia has 3 bags of 4 sweets and shares them among 2 friends. How many each?"


def grade(work, expected):
    return grade_final_answer(PROBLEM, work.split("|"), expected)


@pytest.mark.parametrize(
    "work, right, wrong",
    [
        ("3x4=12|12:2=6", "6", "12"),
        ("5+3=8*2=16", "16", "8"),
        ("6", "6", "7"),
        ("Since 12 is over 10, she keeps 3.", "3", "10"),
        ("She has 6 5-dollar bills.", "6", "5"),
        ("As 5 did not grow, he has 30-5=25 flowers.", "25", "5"),
        ("100/3 = 33.3, which rounds down to 33", "33", "100"),
        ("3x4=12 T-shirts after Mr. Lee adds four.", "12", "4"),
        ("She gives 2 friends 6 each.", "6", "2"),
        ("3x4=12|So each of the 2 friends gets 6.", "6", "2"),
        ("3x4=12|She gives 6 sweets to each of her 2 friends!", "6", "2"),
        ("12:4=3|3 sweets for each of the 4 children", "3", "4"),
        ("3x4=12 sweets in 3 bags", "12", "3"),
        ("3x4=12, so she has 13", "13", "12"),
        ("3x4=12|She has 21 sweets.", "21", "12"),
        ("She has 12 because 3x4 is 12 and 3x5=15", "12", "15"),
        ("12:2=6|Check: 6x2=12", "6", "12"),
        ("12:2=6 (check 6x2=12)", "6", "12"),
        ("Answer: 6|It took me 10 minutes", "6", "10"),
        ("The result is 12.|12/2 = 6", "6", "12"),
        ("The answer is 6, not 12.", "6", "12"),
        ("6 is my answer", "6", "7"),
        ("Ans=6", "6", "7"),
        ("**Answer:** $6.00", "6", "600"),
        ("She has 12 sweets (3 x 4)", "12", "4"),
        ("12 = 3x4", "12", "4"),
        ("12:2=6|That is all.", "6", "12"),
        ("12:2=6|Each one gets that many.", "6", "1"),
        ("Each one gets twenty-four.", "24", "4"),
        ("three times four equals twelve", "12", "4"),
        ("1. 3x4=12|2. Done", "12", "2"),
        ("5:2=2,5", "2.5", "25"),
        ("5:2=2.5", "2,5", "25"),
        ("Sie zahlt 2,50 €.", "2.5", "250"),
        ("50*50 = 2,500", "2500", "2.5"),
        ("It costs 1 200 euros", "1,200", "200"),
        ("3-8 = −5", "-5", "5"),
        ("It is -5°C.", "-5", "5"),
        ("3/2 = 1 1/2 cakes", "1.5", "0.5"),
        ("She eats 1½", "3/2", "1"),
        ("two and a half", "2.5", "2"),
        ("1:4 = 25%", "0.25", "4"),
        ("3x4=12cm", "12", "12 m"),
        ("The area is 12 cm2", "12", "2"),
        ("The area is 12 m².", "12", "2"),
        ("6:2 = 3 h", "3", "2"),
        ("3x4=12 ✓", "12", "4"),
        ("3x4 -> 12 :)", "12", "4"),
        ("答：一共12个。", "12", "4"),
        ("Всего 12 конфет", "12", "4"),
        ("It is about 2 million.", "2000000", "2"),
        ("2x = 10|x = 5", "5", "10"),
        ("x = 2 or x = 3", "3, 2", "2, 4"),
        (r"So \( y = \frac{3}{4} \).", "0.75", "3"),
        ("The point is (3, 4).", "(3,4)", "(4,3)"),
        ("y = 2x + 1", "1+2x", "1"),
        ("They arrive at 3:30 pm", "3:30", "30"),
        ("23:3 = 7 remainder 2", "7 R2", "7 R1"),
        (r"So \boxed{6}, from 12.", "6", "12"),
        ("3*4=<<3*4=12>>12|#### 12", "12", "4"),
        ("12 > 10|So Tom has more than Ann.", "Tom", "Ann"),
        ("It is odd, not even.", "odd", "even"),
    ],
)
def test_the_final_answer_is_found_however_it_is_written(work, right, wrong):
    assert grade(work, right).is_right, grade(work, right)
    assert not grade(work, wrong).is_right


def test_work_without_a_number_reaches_no_answer():
    graded = grade("I don't know", "6")
    assert (graded.given, graded.is_right) == (None, False)


def test_a_scale_word_may_be_left_out_where_the_problem_asks_in_it():
    assert grade_final_answer("How many dozen is 84?", ["84:12 = 7 dozen"], "7").is_right


@pytest.mark.parametrize(
    "problem, key, right, wrong",
    [
        ("Work out 7 x 8.", "5.6E+01", "56", "54"),
        ("Work out 7 x 8.", "5,6E+01", "7 x 8 = 56", "5.6"),
        ("Work out 3 / 10000000.", "3e-7", "0.0000003", "0.000003"),
        ("Work out 4E+03 / 8.", "5E+02", "500", "5"),
        ("Solve 2x = -6000.", "-3E+03", "x = -3000", "x = 3000"),
        ("Solve x^2 = 900.", "3E+01, -3E+01", "x = 30 or -30", "x = 30"),
        ("Write 56000 in standard form.", "5.60E+04", "5.6 x 10^4", "56000"),
        ("Simplify e + e + 1.", "2e+1", "1 + 2e", "2e + 2"),
        ("Solve ln((x + 1)/2) = 1.", "2e-1", "x = 2e - 1", "x = 2e"),
    ],
)
def test_a_key_with_an_exponent_is_a_number_unless_its_e_is_a_letter(problem, key, right, wrong):
    graded = grade_final_answer(problem, [right], key)
    assert (graded.is_right, graded.expected) == (True, key)
    assert not grade_final_answer(problem, [wrong], key).is_right
