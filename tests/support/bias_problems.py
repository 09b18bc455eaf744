"""Model-written problems in GSM8K's format."""

PROBLEMS = [
    (
        "Ines buys 6 roses and 9 tulips at $4 each. What does she pay?",
        "Roses: <<6*4=24>>24. Tulips: <<9*4=36>>36. In all <<24+36=60>>60.\n#### 60",
    ),
    (
        "A tank holds 90 litres. 17 litres leak and 28 litres are used. What is left?",
        "<<90-17-28=45>>45 litres are left.\n#### 45",
    ),
    (
        "A $250 bike is sold at 20% off. What does it cost?",
        "The cut is <<250*.2=50>>50, so it costs <<250-50=200>>200.\n#### 200",
    ),
    (
        "Four friends share 36 plums and 52 pears. How many fruits does each get?",
        "There are <<36+52=88>>88, so each gets <<88/4=22>>22.\n#### 22",
    ),
    (
        "A press prints 35 pages a minute for 3 hours. How many pages is that?",
        "It runs <<3*60=180>>180 minutes and prints <<180*35=6300>>6,300.\n#### 6,300",
    ),
]
